; passes: loop-unroll

; fires: unroll
; not: icmp ult i8 %next
; not: icmp ult i8 %j.next
define i8 @nest_with_an_early_exit(i8 %x) {
entry:
  br label %outer
outer:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i8 [ %x, %entry ], [ %product, %latch ]
  br label %inner
inner:
  %j = phi i8 [ 1, %outer ], [ %j.next, %inner ]
  %partial = phi i8 [ %sum, %outer ], [ %product, %inner ]
  %product = mul i8 %partial, 3
  %j.next = shl i8 %j, 1
  %again = icmp ult i8 %j.next, 4
  br i1 %again, label %inner, label %test
test:
  %found = icmp eq i8 %product, 81
  br i1 %found, label %exit, label %latch
latch:
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 3
  br i1 %more, label %outer, label %exit
exit:
  %r = add i8 %product, %i
  ret i8 %r
}

; unchanged
define i8 @too_many_trips(i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %i
}
