; misfold finding, format 1
; kind: miscompile
; stage: mips
; cause: code with atomicrmw, given signext
; problem: memory mismatch (@g+2)
; codegen: LLVM 22.1.8
; target: mips32r6
; codegen-flags: -O2 -mtriple=mipsisa32r6-linux-gnu -mcpu=mips32r6
; function: f
; input: i8 -128
; expected: i8 -2
; actual: i8 -128
; note: run in unicorn and qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"
target triple = "mipsisa32r6-unknown-linux-gnu"

@g = global [4 x i8] c"\00\00\FE\00", align 4

define void @f(i8 signext %x) {
  %v1 = atomicrmw umax ptr getelementptr (i8, ptr @g, i32 2), i8 %x monotonic, align 1
  ret void
}
