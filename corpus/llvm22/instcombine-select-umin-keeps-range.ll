; misfold finding, format 1
; kind: miscompile
; stage: instcombine
; cause: [icmp, select] to [freeze], given min or max, range
; problem: target is more poisonous than source (result)
; optimizer: LLVM 22.1.8
; passes: instcombine
; function: f
; input: i8 0, i8 0; &1 global="out0" overrides; &2 global="out1" overrides data=ff97071000; &3 global="out2" overrides data=07f0004a
; choices: zeros
; expected: i8 0
; actual: i8 poison
; note: of the installed versions, seen in 22; not seen in 14, 16, 19

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i8 @f(i8 %x, i8 %y) {
  %v1 = icmp eq i8 %x, 0
  %v2 = call range(i8 2, -101) i8 @llvm.umin.i8(i8 %x, i8 %y)
  %v3 = select i1 %v1, i8 0, i8 %v2
  ret i8 %v3
}

declare i8 @llvm.umin.i8(i8, i8)
