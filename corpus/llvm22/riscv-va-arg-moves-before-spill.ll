; misfold finding, format 1
; kind: miscompile
; stage: riscv machine-scheduler
; cause: code with va_arg, va_start
; problem: memory mismatch (@g+0)
; codegen: LLVM 22.1.8
; target: riscv64
; codegen-flags: -mtriple=riscv64-linux-gnu -mattr=+m,+a,+f,+d,+c -target-abi=lp64d -O2
; function: f
; expected: i8 0
; actual: i8 -120
; note: run in unicorn and qemu
; note: of the installed versions, seen in 22; not seen in 14, 16, 19

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

@g = global double 0.000000e+00, align 8

define void @f() {
entry:
  call void (...) @callee(double 0.000000e+00, i8 0)
  ret void
}

define void @callee(...) {
entry:
  %v1 = alloca [32 x i8], align 8
  call void @llvm.va_start.p0(ptr %v1)
  %v2 = va_arg ptr %v1, double
  store double %v2, ptr @g, align 8
  %v3 = va_arg ptr %v1, i8
  ret void
}

declare void @llvm.va_start.p0(ptr)
