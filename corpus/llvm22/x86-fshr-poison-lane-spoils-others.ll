; misfold finding, format 1
; kind: miscompile
; stage: x86_64
; cause: code with funnel shift, given vectors
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: x86_64
; codegen-flags: -mtriple=x86_64-linux-gnu -mattr=+ssse3 -O1
; function: f
; input: <2 x i8> <i8 0, i8 0>
; expected: <2 x i8> <i8 poison, i8 0>
; actual: <2 x i8> <i8 -1, i8 -1>
; note: run in unicorn and qemu
; note: of the installed versions, seen in 19, 22; not seen in 14, 16

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <2 x i8> @f(<2 x i8> %x) {
  %v1 = call <2 x i8> @llvm.fshr.v2i8(<2 x i8> %x, <2 x i8> zeroinitializer, <2 x i8> <i8 poison, i8 0>)
  ret <2 x i8> %v1
}

declare <2 x i8> @llvm.fshr.v2i8(<2 x i8>, <2 x i8>, <2 x i8>)
