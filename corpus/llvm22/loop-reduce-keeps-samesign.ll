; misfold finding, format 1
; kind: miscompile
; stage: loop-reduce
; cause: [] to [add, sub], given samesign
; problem: target has undefined behaviour (ending)
; optimizer: LLVM 22.1.8
; passes: loop-reduce
; function: f
; input: i32 1, i32 0
; choices: zeros
; expected: void
; actual: UB (a branch condition is poison)
; note: of the installed versions, seen in 22; not seen in 14, 16, 19

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define void @f(i32 %x, i32 %y) {
entry:
  br label %bb1

bb1:
  %v1 = phi i32 [ %x, %entry ], [ %v2, %bb1 ]
  %v2 = add i32 %v1, -1
  %v3 = icmp samesign eq i32 %v1, %y
  br i1 %v3, label %bb2, label %bb1

bb2:
  ret void
}
