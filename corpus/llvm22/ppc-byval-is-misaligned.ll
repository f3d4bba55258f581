; misfold finding, format 1
; kind: miscompile
; stage: ppc
; cause: code that only moves values, given align, byval
; problem: value mismatch (argument 1 of call 1 (@observe.ptr))
; codegen: LLVM 22.1.8
; target: ppc64le
; codegen-flags: -mtriple=powerpc64le-linux-gnu -mcpu=pwr9 -O2
; function: f
; input: ptr &1; &1 size=256 data=010203
; expected: ptr &stack at 0 modulo 16
; actual: ptr &stack at 8 modulo 16
; note: run in qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define void @f(ptr byval([3 x i8]) align 16 %x) {
  call void @observe.ptr(ptr %x)
  ret void
}

declare void @observe.ptr(ptr)
