; passes: dce,adce

declare i8 @may_loop() memory(none) nounwind

; not: %dead
; not: %sum
; has: load volatile
; then: @may_loop
define void @cycle_and_effects(ptr %p) {
entry:
  %dead = load i8, ptr %p
  %dead.user = udiv i8 1, %dead
  %kept = load volatile i8, ptr %p
  %called = call i8 @may_loop()
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %sum.next, %loop ]
  %sum.next = add i8 %sum, %i
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
