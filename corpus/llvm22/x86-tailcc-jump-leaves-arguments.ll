; misfold finding, format 1
; kind: miscompile
; stage: x86_64
; cause: code that only moves values, given musttail, signext, tailcc, zeroext
; problem: target has undefined behaviour (ending)
; codegen: LLVM 22.1.8
; target: x86_64
; codegen-flags: -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 -O2
; function: f
; input: i32 0, i16 0, i16 0, i16 0, i16 0, i32 0, i16 0, i32 0
; expected: void
; actual: UB (it crashes)
; note: run in qemu
; note: of the installed versions, seen in 22; not seen in 14, 16, 19

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define tailcc void @f(i32 %x, i16 zeroext %y, i16 %z, i16 %a, i16 %b, i32 %c, i16 signext %d, i32 %e) {
  musttail call tailcc void @h4()
  ret void
}

declare tailcc void @h4()
