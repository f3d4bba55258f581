; misfold finding, format 1
; kind: miscompile
; stage: riscv
; cause: code with ashr, given one-lane vectors
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: riscv64
; codegen-flags: -mtriple=riscv64-linux-gnu -mattr=+m,+a,+f,+d -target-abi=lp64 -O3
; function: f
; input: <1 x i8> <i8 -1>
; expected: <1 x i8> <i8 -1>
; actual: <1 x i8> <i8 127>
; note: run in unicorn and qemu
; note: of the installed versions, seen in 19, 22; not seen in 14, 16

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define <1 x i8> @f(<1 x i8> %x) {
  %v1 = ashr <1 x i8> %x, splat (i8 1)
  ret <1 x i8> %v1
}
