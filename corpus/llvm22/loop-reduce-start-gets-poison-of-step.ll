; misfold finding, format 1
; kind: miscompile
; stage: loop-reduce
; cause: [] to [phi, sub]
; problem: target is more poisonous than source (result)
; optimizer: LLVM 22.1.8
; passes: loop-reduce
; function: f
; input: i32 poison, i1 true
; choices: zeros
; expected: i32 0
; actual: i32 poison
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define i32 @f(i32 %x, i1 %y) {
entry:
  br label %bb1

bb1:
  %v1 = phi i32 [ 0, %entry ], [ %v2, %bb1 ]
  %v2 = add i32 %v1, %x
  br i1 %y, label %bb2, label %bb1

bb2:
  ret i32 %v1
}
