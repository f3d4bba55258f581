; misfold finding, format 1
; kind: miscompile
; stage: newgvn
; cause: [load] to [], given !range
; problem: target is more poisonous than source (@g3+0)
; optimizer: LLVM 22.1.8
; passes: newgvn
; function: f
; input: i1 true
; choices: zeros
; expected: i8 0
; actual: i8 poison
; note: of the installed versions, seen in 16, 19, 22; not seen in 14

target datalayout = "E-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64-unknown-linux-musl"

@g = global i16 0, align 16
@g2 = global i16 0, align 2
@g3 = global i16 0, align 2

define void @f(i1 %x) {
entry:
  br i1 %x, label %bb1, label %bb2

bb1:
  %v1 = load i16, ptr @g, align 2, !range !0
  br label %bb3

bb2:
  %v2 = load i16, ptr @g, align 2
  br label %bb3

bb3:
  %v3 = phi i16 [ %v1, %bb1 ], [ %v2, %bb2 ]
  %v4 = load i16, ptr @g, align 2
  store i16 %v3, ptr @g2, align 2
  store i16 %v4, ptr @g3, align 2
  ret void
}

!0 = !{i16 1, i16 2}
