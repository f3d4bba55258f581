; misfold finding, format 1
; kind: miscompile
; stage: riscv
; cause: code with fcmp, select, given half
; problem: value mismatch (result)
; codegen: LLVM 16.0.6
; target: riscv64
; codegen-flags: -mtriple=riscv64-linux-gnu -mattr=+m,+a,+f,+d,+c,+zbb,+zbkb,+zfh -target-abi=lp64d -O2
; function: f
; input: half 0xH8000
; expected: half 0xH8000
; actual: half 0xH0000
; note: run in qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define half @f(half %x) {
  %v1 = fcmp ult half %x, 0xH0000
  %v2 = select i1 %v1, half 0xH0000, half %x
  ret half %v2
}
