; misfold finding, format 1
; kind: miscompile
; stage: ppc
; cause: code with sitofp
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: ppc32
; codegen-flags: -mtriple=powerpc-linux-gnu -O2
; function: f
; input: i1 true
; expected: float -1.000000e+00
; actual: float 1.000000e+00
; note: run in qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "E-m:e-p:32:32-Fn32-i64:64-n32"
target triple = "powerpc-unknown-linux-gnu"

define float @f(i1 %x) {
  %v1 = sitofp i1 %x to float
  ret float %v1
}
