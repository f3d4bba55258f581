; misfold finding, format 1
; kind: miscompile
; stage: gvn
; cause: [load] to [bitcast, trunc]
; problem: target is more poisonous than source (result)
; optimizer: LLVM 16.0.6
; passes: gvn
; function: f
; input: ptr &1, <2 x i8> <i8 4, i8 poison>; &1 size=256 data=010203
; choices: zeros
; expected: i8 4
; actual: i8 poison
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i8 @f(ptr %x, <2 x i8> %y) {
  store <2 x i8> %y, ptr %x, align 4
  %v1 = load i8, ptr %x, align 1
  ret i8 %v1
}
