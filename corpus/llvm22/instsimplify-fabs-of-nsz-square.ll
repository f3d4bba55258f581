; misfold finding, format 1
; kind: miscompile
; stage: instsimplify
; cause: [fabs] to [], given nnan, nsz
; problem: value mismatch (result)
; optimizer: LLVM 22.1.8
; passes: instsimplify
; function: f
; input: float 0.000000e+00
; choices: bits:1
; expected: float 0.000000e+00
; actual: float -0.000000e+00
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define float @f(float %x) {
  %v1 = fmul nnan nsz float %x, %x
  %v2 = call float @llvm.fabs.f32(float %v1)
  ret float %v2
}

declare float @llvm.fabs.f32(float)
