; misfold finding, format 1
; kind: miscompile
; stage: aarch64
; cause: code that only moves values, given vectors
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: aarch64_be
; codegen-flags: -mtriple=aarch64_be-linux-gnu -O2 -relocation-model=pic
; function: f
; input: <2 x i3> <i3 0, i3 0>, float 0.000000e+00, <2 x i3> <i3 0, i3 0>, <2 x i3> <i3 0, i3 0>, float 0.000000e+00, float 0.000000e+00, <2 x i3> <i3 0, i3 0>, float 0.000000e+00, <2 x i8> <i8 1, i8 1>
; expected: <2 x i8> <i8 1, i8 1>
; actual: <2 x i8> <i8 0, i8 1>
; note: run in qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "E-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64_be-unknown-linux-gnu"

define <2 x i8> @f(<2 x i3> %x0, float %x1, <2 x i3> %x2, <2 x i3> %x3, float %x4, float %x5, <2 x i3> %x6, float %x7, <2 x i8> %x8) {
  ret <2 x i8> %x8
}
