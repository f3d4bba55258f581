; misfold finding, format 1
; kind: miscompile
; stage: slp-vectorizer
; cause: [mul, store] to [extension, lane access, shufflevector]
; problem: memory mismatch (@g+0)
; optimizer: LLVM 22.1.8
; passes: slp-vectorizer
; opt-flags: -slp-threshold=-100
; function: f
; input: i8 1
; choices: zeros
; expected: i8 1
; actual: i8 -1
; note: of the installed versions, seen in 22; not seen in 14, 16, 19

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global [2 x i32] zeroinitializer, align 8

define void @f(i8 %x) {
  %v1 = mul i8 1, %x
  %v2 = sub i8 0, %x
  %v3 = sext i8 %v1 to i32
  %v4 = zext i8 %v2 to i32
  store i32 %v3, ptr @g, align 4
  store i32 %v4, ptr getelementptr (i8, ptr @g, i64 4), align 4
  ret void
}
