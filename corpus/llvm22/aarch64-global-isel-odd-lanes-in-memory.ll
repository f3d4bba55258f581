; misfold finding, format 1
; kind: miscompile
; stage: aarch64
; cause: code that only moves values, given vectors, wide integers
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: aarch64
; codegen-flags: -mtriple=aarch64-linux-gnu -O2 -global-isel -global-isel-abort=0
; function: f
; input: <2 x i129> <i129 1, i129 1>
; expected: <2 x i129> <i129 1, i129 1>
; actual: <2 x i129> <i129 1, i129 18446744073709551616>
; note: run in unicorn and qemu
; note: of the installed versions, seen in 22; not seen in 14, 16, 19

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define <2 x i129> @f(<2 x i129> %x) {
  ret <2 x i129> %x
}
