; passes: gvn

; fires: equality
; has: ret i8 8
define i8 @equal_integers(i8 %x) {
  %c = icmp eq i8 %x, 7
  br i1 %c, label %yes, label %no
yes:
  %r = add i8 %x, 1
  ret i8 %r
no:
  ret i8 %x
}

; unchanged
define i8 @equal_pointers_differ_in_provenance(ptr %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  br i1 %c, label %yes, label %no
yes:
  %r = load i8, ptr %q
  store i8 %r, ptr %p
  ret i8 %r
no:
  ret i8 0
}

; fires: load-phi
; has: load i8
; then: loop:
; then: phi i8
define i8 @carried_round_a_loop(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i8, ptr %p, i64 %i
  %x = load i8, ptr %from
  %y = add i8 %x, 1
  %next = add i64 %i, 1
  %to = getelementptr i8, ptr %p, i64 %next
  store i8 %y, ptr %to
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %y
}

; The store misses this iteration's load, but hits the next one's.
; not: ret i8 undef
define i8 @written_by_the_previous_iteration() {
entry:
  %buffer = alloca [8 x i8]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  br label %body
body:
  %from = getelementptr i8, ptr %buffer, i64 %i
  %x = load i8, ptr %from
  %next = add i64 %i, 1
  %to = getelementptr i8, ptr %buffer, i64 %next
  store i16 257, ptr %to, align 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %x
}
