; misfold finding, format 1
; kind: miscompile
; stage: s390x systemz-elim-compare
; cause: code with extractvalue, icmp, or, sadd.with.overflow
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: s390x
; codegen-flags: -mtriple=s390x-linux-gnu -mcpu=z14 -O2
; function: f
; input: i32 -2147483648, i32 -2147483648
; expected: i1 true
; actual: i1 false
; note: run in qemu
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

target datalayout = "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
target triple = "s390x-unknown-linux-gnu"

define i1 @f(i32 %x, i32 %y) {
  %v1 = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %x, i32 %y)
  %v2 = extractvalue { i32, i1 } %v1, 1
  %v3 = extractvalue { i32, i1 } %v1, 0
  %v4 = icmp ne i32 %v3, 0
  %v5 = or i1 %v2, %v4
  ret i1 %v5
}

declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)
