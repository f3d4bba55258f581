; misfold finding, format 1
; kind: miscompile
; stage: ppc
; cause: code that only moves values, given signext
; problem: target has undefined behaviour (ending)
; codegen: LLVM 22.1.8
; target: ppc64le
; codegen-flags: -mtriple=powerpc64le-linux-gnu -mcpu=pwr10 -O2
; function: f
; input: <8 x i8> <i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0>, [4 x i8] [i8 0, i8 0, i8 0, i8 0], [4 x i8] [i8 0, i8 0, i8 0, i8 0], <16 x i8> <i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0>, i8 0
; expected: void
; actual: UB (it crashes)
; note: run in qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define void @f(<8 x i8> %x, [4 x i8] %y, [4 x i8] %z, <16 x i8> %a, i8 signext %b) {
  ret void
}
