; misfold finding, format 1
; kind: miscompile
; stage: aarch64
; cause: code with fma, fneg, given half
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: aarch64
; codegen-flags: -mtriple=aarch64-linux-gnu -mattr=+v8.6a,+sve2 -O0
; function: f
; input: half 0xH0000, half 0xHBC00
; expected: half 0xH8000
; actual: half 0xH0000
; note: run in qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define half @f(half %x, half %y) {
  %v1 = call half @llvm.fma.f16(half %y, half %x, half %x)
  %v2 = fneg half %v1
  ret half %v2
}

declare half @llvm.fma.f16(half, half, half)
