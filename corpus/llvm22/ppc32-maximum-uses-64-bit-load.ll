; misfold finding, format 1
; kind: miscompile
; stage: ppc
; cause: code with float min or max
; problem: target has undefined behaviour (ending)
; codegen: LLVM 22.1.8
; target: ppc32
; codegen-flags: -mtriple=powerpc-linux-gnu -O2
; function: f
; input: double 0.000000e+00, double 0.000000e+00
; expected: double 0.000000e+00
; actual: UB (it crashes)
; note: run in qemu
; note: of the installed versions, seen in 19, 22; not seen in 14, 16

target datalayout = "E-m:e-p:32:32-Fn32-i64:64-n32"
target triple = "powerpc-unknown-linux-gnu"

define double @f(double %x, double %y) {
  %v1 = call double @llvm.maximum.f64(double %x, double %y)
  ret double %v1
}

declare double @llvm.maximum.f64(double, double)
