; misfold finding, format 1
; kind: miscompile
; stage: ppc machine-cse
; cause: code that only moves values, given align, byval, half
; problem: target has undefined behaviour (ending)
; codegen: LLVM 22.1.8
; target: ppc64le
; codegen-flags: -mtriple=powerpc64le-linux-gnu -mcpu=pwr8 -O2
; function: f
; expected: half 0xH8000
; actual: UB (it breaks the calling convention)
; note: run in unicorn and qemu
; note: of the installed versions, seen in 22; not seen in 14, 16, 19

target datalayout = "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define half @f() {
entry:
  %v1 = alloca { i16, i16, i16 }, align 8
  call void @h1(i16 0, { half } zeroinitializer, ptr byval({ i16, i16, i16 }) align 8 %v1)
  ret half 0xH8000
}

declare void @h1(i16, { half }, ptr byval({ i16, i16, i16 }) align 8)
