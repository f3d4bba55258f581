; misfold finding, format 1
; kind: miscompile
; stage: slp-vectorizer
; cause: vectorising code with integer arithmetic, given nuw
; problem: target is more poisonous than source (@g+3)
; optimizer: LLVM 22.1.8
; passes: slp-vectorizer
; opt-flags: -slp-threshold=-100
; function: f
; input: i8 0
; choices: zeros
; expected: i8 1
; actual: i8 poison
; note: of the installed versions, seen in 22; not seen in 14, 16, 19

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global [4 x i8] zeroinitializer, align 8

define void @f(i8 %x) {
  %v1 = sub nuw i8 0, %x
  %v2 = add i8 0, 0
  %v3 = mul i8 0, 0
  %v4 = add i8 0, 1
  store i8 %v1, ptr @g, align 1
  store i8 %v2, ptr getelementptr inbounds (i8, ptr @g, i64 1), align 1
  %v5 = getelementptr i8, ptr @g, i64 2
  store i8 %v3, ptr %v5, align 1
  store i8 %v4, ptr getelementptr (i8, ptr @g, i64 3), align 1
  ret void
}
