; misfold finding, format 1
; kind: miscompile
; stage: ppc isel
; cause: code with fptosi, uitofp
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: ppc64le
; codegen-flags: -mtriple=powerpc64le-linux-gnu -mcpu=pwr9 -O2
; function: f
; input: float -1.000000e+00
; expected: float 2.550000e+02
; actual: float 0x43F0000000000000
; note: run in qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define float @f(float %x) {
  %v1 = fptosi float %x to i8
  %v2 = uitofp i8 %v1 to float
  ret float %v2
}
