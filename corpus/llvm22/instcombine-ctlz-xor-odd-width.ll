; misfold finding, format 1
; kind: miscompile
; stage: instcombine
; cause: [xor] to [], given zero count
; problem: value mismatch (result)
; optimizer: LLVM 16.0.6
; passes: instcombine
; function: f
; input: i31 2
; choices: zeros
; expected: i31 3
; actual: i31 1
; note: of the installed versions, seen in 16, 19, 22; not seen in 14

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i31 @f(i31 %x) {
  %v1 = sub i31 0, %x
  %v2 = and i31 %x, %v1
  %v3 = call i31 @llvm.ctlz.i31(i31 %v2, i1 true)
  %v4 = xor i31 %v3, 30
  ret i31 %v4
}

declare i31 @llvm.ctlz.i31(i31, i1)
