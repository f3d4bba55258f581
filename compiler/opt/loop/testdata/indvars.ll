; passes: indvars

declare void @use(i64)

; fires: widen
; fires: twin
; has: phi i64
; then: icmp slt i64
; not: phi i8
define void @widens(i8 %start, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %twin = phi i8 [ %start, %entry ], [ %twin.next, %loop ]
  %offset = add nsw i8 %twin, 3
  %wide = sext i8 %offset to i64
  call void @use(i64 %wide)
  %next = add nsw i8 %i, 1
  %twin.next = add nuw nsw i8 %twin, 1
  %more = icmp slt i8 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; unchanged
define void @counter_may_wrap(i8 %start, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %wide = sext i8 %i to i64
  call void @use(i64 %wide)
  %next = add nuw i8 %i, 1
  %more = icmp ne i8 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; fires: exit-value
; fires: delete-loop
; not: br i1
define i16 @only_counts(i4 %start, i4 %n, i16 %step) {
entry:
  br label %loop
loop:
  %i = phi i4 [ %start, %entry ], [ %next, %loop ]
  %sum = phi i16 [ 5, %entry ], [ %sum.next, %loop ]
  %sum.next = add i16 %sum, %step
  %next = add i4 %i, -1
  %done = icmp sle i4 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i16 %sum
}

; unchanged
define void @may_never_end(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %more = icmp ne i8 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
