; misfold finding, format 1
; kind: miscompile
; stage: x86_64
; cause: code that only moves values, given coldcc
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: x86_64
; codegen-flags: -mtriple=x86_64-linux-gnu -mattr=+ssse3 -O0 -relocation-model=pic
; function: f
; expected: float 0xC3912527E0000000
; actual: float 0xBAD152B640000000
; note: run in unicorn and qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define float @f() {
entry:
  %v1 = call coldcc float @h1()
  ret float %v1
}

declare coldcc float @h1()
