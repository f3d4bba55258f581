; misfold finding, format 1
; kind: miscompile
; stage: ppc
; cause: code with funnel shift, given vectors, wide integers
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: ppc64le
; codegen-flags: -mtriple=powerpc64le-linux-gnu -mcpu=pwr8 -O2
; function: f
; input: <2 x i128> <i128 1, i128 1>
; expected: <2 x i128> <i128 -170141183460469231731687303715884105728, i128 -170141183460469231731687303715884105728>
; actual: <2 x i128> <i128 1, i128 1>
; note: run in unicorn and qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define <2 x i128> @f(<2 x i128> %x) {
  %v1 = call <2 x i128> @llvm.fshr.v2i128(<2 x i128> %x, <2 x i128> %x, <2 x i128> splat (i128 1))
  ret <2 x i128> %v1
}

declare <2 x i128> @llvm.fshr.v2i128(<2 x i128>, <2 x i128>, <2 x i128>)
