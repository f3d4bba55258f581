; misfold finding, format 1
; kind: miscompile
; stage: x86_64
; cause: code with extension, lshr, mul, given vectors
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: x86_64
; codegen-flags: -O2 -mtriple=x86_64-linux-gnu
; function: f
; input: <4 x i16> <i16 1, i16 1, i16 1, i16 1>, <4 x i16> <i16 -1, i16 -1, i16 -1, i16 -1>
; expected: <4 x i64> <i64 281474976710655, i64 281474976710655, i64 281474976710655, i64 281474976710655>
; actual: <4 x i64> <i64 65535, i64 65535, i64 65535, i64 65535>
; note: run in unicorn and qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <4 x i64> @f(<4 x i16> %x, <4 x i16> %y) {
  %v1 = sext <4 x i16> %x to <4 x i64>
  %v2 = sext <4 x i16> %y to <4 x i64>
  %v3 = mul <4 x i64> %v1, %v2
  %v4 = lshr <4 x i64> %v3, splat (i64 16)
  ret <4 x i64> %v4
}
