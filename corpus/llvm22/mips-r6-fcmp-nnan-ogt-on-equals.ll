; misfold finding, format 1
; kind: miscompile
; stage: mips
; cause: code with fcmp, given nnan
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: mips32r6
; codegen-flags: -mtriple=mipsisa32r6-linux-gnu -mcpu=mips32r6 -O0
; function: f
; input: float 0xB80FFFFFC0000000, float 0xB80FFFFFC0000000
; expected: i1 false
; actual: i1 true
; note: run in unicorn and qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"
target triple = "mipsisa32r6-unknown-linux-gnu"

define i1 @f(float %x, float %y) {
  %v1 = fcmp nnan ogt float %y, %x
  ret i1 %v1
}
