; misfold finding, format 1
; kind: miscompile
; stage: s390x
; cause: code with memmove
; problem: target has undefined behaviour (ending)
; codegen: LLVM 22.1.8
; target: s390x
; codegen-flags: -mtriple=s390x-linux-gnu -mcpu=z10 -O2
; function: f
; input: ptr &1, i32 0; &1 size=128 data=8801818800
; expected: void
; actual: UB (it crashes)
; note: run in qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
target triple = "s390x-unknown-linux-gnu"

define void @f(ptr %x, i32 %y) {
  call void @llvm.memmove.p0.p0.i32(ptr %x, ptr null, i32 %y, i1 false)
  ret void
}

declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)
