; misfold finding, format 1
; kind: miscompile
; stage: instcombine
; cause: a change within code with fcmp, fpext, select
; problem: value mismatch (result)
; optimizer: LLVM 22.1.8
; passes: instcombine
; function: f
; input: float -0.000000e+00
; choices: zeros
; expected: double -0.000000e+00
; actual: double 0.000000e+00
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define double @f(float %x) {
  %v1 = fcmp ogt float %x, 0.000000e+00
  %v2 = fpext float %x to double
  %v3 = select i1 %v1, double 0.000000e+00, double %v2
  ret double %v3
}
