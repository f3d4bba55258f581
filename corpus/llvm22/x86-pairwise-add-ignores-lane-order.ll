; misfold finding, format 1
; kind: miscompile
; stage: x86_64 isel
; cause: code with add, extension, shufflevector, given vectors
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: x86_64
; codegen-flags: -O2 -mtriple=x86_64-linux-gnu
; function: f
; input: <8 x i16> <i16 -15653, i16 1, i16 23, i16 1, i16 10285, i16 21, i16 0, i16 6>
; expected: <4 x i32> <i32 -15652, i32 24, i32 6, i32 10306>
; actual: <4 x i32> <i32 -15652, i32 24, i32 10306, i32 6>
; note: run in unicorn and qemu
; note: of the installed versions, seen in 22; not seen in 14, 16, 19

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <4 x i32> @f(<8 x i16> %x) {
  %v1 = sext <8 x i16> %x to <8 x i32>
  %v2 = shufflevector <8 x i32> %v1, <8 x i32> zeroinitializer, <4 x i32> <i32 0, i32 2, i32 6, i32 4>
  %v3 = shufflevector <8 x i32> %v1, <8 x i32> zeroinitializer, <4 x i32> <i32 1, i32 3, i32 7, i32 5>
  %v4 = add <4 x i32> %v2, %v3
  ret <4 x i32> %v4
}
