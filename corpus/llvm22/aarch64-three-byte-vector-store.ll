; misfold finding, format 1
; kind: miscompile
; stage: aarch64
; cause: code with extension, icmp, given odd integers, vectors
; problem: memory mismatch (@g+1)
; codegen: LLVM 22.1.8
; target: aarch64
; codegen-flags: -mtriple=aarch64-linux-gnu -mattr=+strict-align -O3
; function: f
; input: <3 x i9> <i9 248, i9 -203, i9 -23>
; expected: i8 0
; actual: i8 1
; note: run in unicorn and qemu
; note: of the installed versions, seen in 19, 22; not seen in 14, 16

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

@g = global <3 x i8> zeroinitializer, align 4

define void @f(<3 x i9> %x) {
  %v1 = icmp sgt <3 x i9> %x, zeroinitializer
  %v2 = sext <3 x i1> %v1 to <3 x i8>
  store <3 x i8> %v2, ptr @g, align 4
  ret void
}
