; misfold finding, format 1
; kind: miscompile
; stage: instcombine
; cause: [float arithmetic, fneg] to [copysign], given nnan, nsz
; problem: value mismatch (result)
; optimizer: LLVM 22.1.8
; passes: instcombine
; function: f
; input: float 1.000000e+00
; choices: zeros
; expected: float 0xFFF0000000000000
; actual: float 0x7FF0000000000000
; note: of the installed versions, seen in 19, 22; not seen in 14, 16

target datalayout = "E-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "mips64-unknown-linux-gnuabi64"

define float @f(float %x) {
  %v1 = fdiv float %x, 0.000000e+00
  %v2 = fneg nnan nsz float %v1
  ret float %v2
}
