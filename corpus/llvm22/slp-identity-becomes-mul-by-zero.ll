; misfold finding, format 1
; kind: miscompile
; stage: slp-vectorizer
; cause: [or] to []
; problem: value mismatch (result)
; optimizer: LLVM 22.1.8
; passes: slp-vectorizer
; function: f
; input: i8 1, i8 0
; choices: zeros
; expected: <2 x i8> <i8 1, i8 0>
; actual: <2 x i8> <i8 0, i8 0>
; note: of the installed versions, seen in 22; not seen in 14, 16, 19

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <2 x i8> @f(i8 %x, i8 %y) {
  %v1 = or i8 %x, 0
  %v2 = mul i8 %y, 0
  %v3 = insertelement <2 x i8> zeroinitializer, i8 %v1, i32 0
  %v4 = insertelement <2 x i8> %v3, i8 %v2, i32 1
  ret <2 x i8> %v4
}
