; misfold finding, format 1
; kind: miscompile
; stage: instcombine
; cause: a change within code with float arithmetic, fneg, given ninf
; problem: target is more poisonous than source (result)
; optimizer: LLVM 22.1.8
; passes: instcombine
; function: f
; input: double 0xFFF0000000000000
; choices: zeros
; expected: double some NaN
; actual: double poison
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define double @f(double %x) {
  %v1 = fdiv double %x, %x
  %v2 = fneg ninf double %v1
  ret double %v2
}
