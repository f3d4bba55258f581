; passes: sccp

; has: ret i8 1
; not: never
define i8 @constant_round_a_loop(i8 %n) {
entry:
  br label %loop
loop:
  %x = phi i8 [ 1, %entry ], [ %y, %latch ]
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %changed = icmp ne i8 %x, 1
  br i1 %changed, label %never, label %latch
never:
  br label %latch
latch:
  %y = phi i8 [ 2, %never ], [ %x, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %y
}

; unchanged
define <2 x i8> @undef_does_not_become_poison(i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %x = phi <2 x i8> [ undef, %entry ], [ <i8 1, i8 poison>, %side ]
  ret <2 x i8> %x
}

; unchanged
define i8 @phi_in_entry(i8 %x) {
  %none = phi i8
  %sum = add i8 %none, %x
  ret i8 %sum
}
