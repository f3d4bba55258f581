; misfold finding, format 1
; kind: miscompile
; stage: instcombine
; cause: [fpext] to []
; problem: value mismatch (result)
; optimizer: LLVM 22.1.8
; passes: instcombine
; function: f
; input: i32 1
; choices: zeros
; expected: float 0x7FF0000000000000
; actual: float 0x41E0000000000000
; note: of the installed versions, seen in 16, 19, 22; not seen in 14

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define float @f(i32 %x) {
  %v1 = shl i32 %x, 31
  %v2 = uitofp i32 %v1 to half
  %v3 = fpext half %v2 to float
  ret float %v3
}
