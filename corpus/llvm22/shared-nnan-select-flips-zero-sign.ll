; misfold finding, format 1
; kind: miscompile
; stage: shared codegen
; cause: code with fcmp, select, given nnan
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: ppc64
; codegen-flags: -mtriple=powerpc64-linux-gnu -mcpu=pwr8 -target-abi=elfv2 -O1
; function: f
; input: double 0.000000e+00, double -0.000000e+00
; expected: double 0.000000e+00
; actual: double -0.000000e+00
; note: run in unicorn and qemu
; note: of the installed versions, seen in 22; not seen in 14, 16, 19

target datalayout = "E-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64-unknown-linux-gnu"

define double @f(double %x, double %y) {
  %v1 = fcmp nnan ugt double %x, %y
  %v2 = select i1 %v1, double %y, double %x
  ret double %v2
}
