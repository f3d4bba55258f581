; misfold finding, format 1
; kind: miscompile
; stage: instcombine
; cause: [icmp, select] to [], given zero count
; problem: target is more poisonous than source (result)
; optimizer: LLVM 22.1.8
; passes: instcombine
; function: f
; input: i2 0
; choices: zeros
; expected: i8 2
; actual: i8 poison
; note: of the installed versions, seen in 19, 22; not seen in 14, 16

target datalayout = "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"
target triple = "mipsisa32r6-unknown-linux-gnu"

define i8 @f(i2 %x) {
  %v1 = icmp eq i2 %x, 0
  %v2 = call i2 @llvm.ctlz.i2(i2 %x, i1 true)
  %v3 = zext i2 %v2 to i8
  %v4 = select i1 %v1, i8 2, i8 %v3
  ret i8 %v4
}

declare i2 @llvm.ctlz.i2(i2, i1)
