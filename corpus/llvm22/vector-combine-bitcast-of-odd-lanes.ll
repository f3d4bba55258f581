; misfold finding, format 1
; kind: miscompile
; stage: vector-combine
; cause: a change within code with bitcast, shufflevector
; problem: memory mismatch (@g+8)
; optimizer: LLVM 22.1.8
; passes: vector-combine
; function: f
; input: <2 x i48> <i48 -1, i48 -1>
; choices: zeros
; expected: i8 -1
; actual: i8 0
; note: of the installed versions, seen in 19, 22; not seen in 14, 16

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

@g = global <3 x i32> zeroinitializer, align 16

define void @f(<2 x i48> %x) {
  %v1 = shufflevector <2 x i48> %x, <2 x i48> poison, <2 x i32> <i32 0, i32 1>
  %v2 = bitcast <2 x i48> %v1 to <3 x i32>
  store <3 x i32> %v2, ptr @g, align 16
  ret void
}
