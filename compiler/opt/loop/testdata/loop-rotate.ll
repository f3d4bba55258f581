; passes: loop-rotate

declare void @together() convergent

; fires: rotate
; has: icmp ult i8 0, %n
define i8 @tests_at_the_top(i8 %n) {
entry:
  br label %header
header:
  %i = phi i8 [ 0, %entry ], [ %next, %body ]
  %a = phi i8 [ 1, %entry ], [ %b, %body ]
  %b = phi i8 [ 2, %entry ], [ %a, %body ]
  %more = icmp ult i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %next = add i8 %i, 1
  br label %header
exit:
  ret i8 %a
}

; unchanged
define void @header_cannot_be_copied(i8 %n) convergent {
entry:
  br label %header
header:
  %i = phi i8 [ 0, %entry ], [ %next, %body ]
  call void @together()
  %more = icmp ult i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %next = add i8 %i, 1
  br label %header
exit:
  ret void
}

; unchanged
define i8 @irreducible(i1 %c, i8 %n) {
entry:
  br i1 %c, label %one, label %two
one:
  %i = phi i8 [ 0, %entry ], [ %j, %two ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, %n
  br i1 %more, label %two, label %exit
two:
  %j = phi i8 [ 1, %entry ], [ %next, %one ]
  br label %one
exit:
  ret i8 %i
}
