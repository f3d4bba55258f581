; passes: reassociate

; has: add i8 %y, 4
; not: nsw
define i8 @constants_fold_and_terms_cancel(i8 %x, i8 %y) {
  %a = add nsw i8 %x, 7
  %b = add nsw i8 %a, %y
  %c = sub i8 %b, 3
  %r = sub i8 %c, %x
  ret i8 %r
}

; has: xor i8 %x, %y
define i8 @invariants_meet_first(i8 %x, i8 %y) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %a = xor i8 %i, %x
  %b = xor i8 %a, %y
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %b
}

; unchanged
define i8 @nothing_to_gain(i8 %x, i8 %y, i8 %z) {
  %a = add nsw i8 %x, %y
  %r = add nsw i8 %a, %z
  ret i8 %r
}
