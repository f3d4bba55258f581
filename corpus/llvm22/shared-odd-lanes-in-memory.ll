; misfold finding, format 1
; kind: miscompile
; stage: shared codegen
; cause: code that only moves values, given odd integers, vectors
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: x86_64
; codegen-flags: -mtriple=x86_64-linux-gnu -O0
; function: f
; input: <6 x i12> <i12 1, i12 1, i12 1, i12 1, i12 1, i12 1>
; expected: <6 x i12> <i12 1, i12 1, i12 1, i12 1, i12 1, i12 1>
; actual: <6 x i12> <i12 1, i12 256, i12 1, i12 256, i12 17, i12 0>
; note: run in unicorn and qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <6 x i12> @f(<6 x i12> %x) {
  ret <6 x i12> %x
}
