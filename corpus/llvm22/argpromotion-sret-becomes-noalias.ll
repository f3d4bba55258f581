; misfold finding, format 1
; kind: miscompile
; stage: argpromotion
; cause: a change within code that only moves values, given sret
; problem: target has undefined behaviour (ending)
; optimizer: LLVM 22.1.8
; passes: argpromotion
; function: f
; input: ; callees seed=57762 writes
; choices: zeros
; expected: void
; actual: UB (noalias does not hold)
; note: of the installed versions, seen in 16, 19, 22; not seen in 14

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global { i32, i32 } zeroinitializer, align 16

define void @f() {
entry:
  call void @callee(ptr sret({ i32, i32 }) @g)
  ret void
}

define internal void @callee(ptr sret({ i32, i32 }) %x) {
  call void @h2()
  store { i32, i32 } zeroinitializer, ptr %x, align 4
  ret void
}

declare void @h2()
