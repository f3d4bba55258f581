; misfold finding, format 1
; kind: miscompile
; stage: s390x
; cause: code that only moves values, given align, byval
; problem: memory mismatch (&1+0)
; codegen: LLVM 22.1.8
; target: s390x
; codegen-flags: -mtriple=s390x-linux-gnu -mcpu=z10 -O2
; function: f
; input: i64 0, ptr &1; &1 size=256 data=010203
; expected: i8 1
; actual: i8 0
; note: run in qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
target triple = "s390x-unknown-linux-gnu"

define void @f(i64 %x, ptr byval({ i64, i64, i64, [2 x i64] }) align 1 %y) {
  store i64 %x, ptr %y, align 1
  ret void
}
