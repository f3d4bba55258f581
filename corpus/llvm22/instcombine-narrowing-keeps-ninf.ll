; misfold finding, format 1
; kind: miscompile
; stage: instcombine
; cause: [fpext, fptrunc] to [], given ninf
; problem: target is more poisonous than source (result)
; optimizer: LLVM 22.1.8
; passes: instcombine
; function: f
; input: half 0xH77FF
; choices: zeros
; expected: half 0xH7C00
; actual: half poison
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define half @f(half %x) {
  %v1 = fpext half %x to double
  %v2 = fadd ninf double 6.550400e+04, %v1
  %v3 = fptrunc double %v2 to half
  ret half %v3
}
