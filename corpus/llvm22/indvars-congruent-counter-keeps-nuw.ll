; misfold finding, format 1
; kind: miscompile
; stage: indvars
; cause: [add, icmp, phi] to [], given nuw
; problem: target does not end as the source does (ending)
; optimizer: LLVM 22.1.8
; passes: indvars
; function: f
; choices: zeros
; expected: void
; actual: no end
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define void @f() {
entry:
  br label %bb1

bb1:
  %v1 = phi i8 [ 1, %entry ], [ %v5, %bb2 ]
  %v2 = phi i8 [ 1, %entry ], [ %v4, %bb2 ]
  %v3 = icmp ne i8 %v1, 0
  br i1 %v3, label %bb2, label %bb3

bb2:
  %v4 = add nuw i8 %v2, 1
  %v5 = add i8 %v1, 1
  br label %bb1

bb3:
  ret void
}
