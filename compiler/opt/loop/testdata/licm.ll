; passes: licm

declare void @opaque()

; fires: hoist
; fires: canonical-form
; has: load i8
; then: udiv
; then: phi i8
define i8 @sure_to_run(i1 %c, ptr %p, i8 %n) {
entry:
  br i1 %c, label %loop, label %skip
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %x = load i8, ptr %p
  %quotient = udiv i8 %x, %n
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %quotient
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %i
skip:
  ret i8 0
}

; has: mul
; then: loop:
; then: load i8
; then: udiv
define i8 @under_a_condition(i1 %c, ptr %p, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %side, label %latch
side:
  %square = mul nsw i8 %n, %n
  %x = load i8, ptr %p
  %quotient = udiv i8 1, %square
  br label %latch
latch:
  %r = phi i8 [ %x, %side ], [ 0, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %r
}

; fires: promote
; has: load i8
; then: loop:
; then: exit:
; then: store i8 %sum
define void @accumulates_in_memory(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %x = load i8, ptr %p
  %sum = add i8 %x, %i
  store i8 %sum, ptr %p
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; unchanged
define void @another_pointer_may_see_it(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %x = load i8, ptr %q
  %sum = add i8 %x, 1
  store i8 %sum, ptr %p
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; unchanged
define void @store_may_not_run(i1 %c, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %side, label %latch
side:
  store i8 %i, ptr %p
  br label %latch
latch:
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
