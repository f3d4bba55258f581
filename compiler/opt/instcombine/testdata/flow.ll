; passes: instcombine

; fires: phi-of-geps
; has: phi ptr [ %p, %first ], [ %q, %second ]
; has: %r = getelementptr i8
define ptr @phi_of_geps(ptr %p, ptr %q) personality ptr @personality {
first:
  %a = getelementptr inbounds i8, ptr %p, i64 4
  invoke void @opaque() to label %second unwind label %pad
second:
  %b = getelementptr i8, ptr %q, i64 4
  invoke void @opaque() to label %done unwind label %pad
pad:
  %r = phi ptr [ %a, %first ], [ %b, %second ]
  %exception = landingpad i32 cleanup
  ret ptr %r
done:
  ret ptr null
}

; unchanged
define ptr @geps_differ_twice(i1 %c, ptr %p, ptr %q, i64 %i, i64 %j) {
  br i1 %c, label %left, label %right
left:
  %a = getelementptr i8, ptr %p, i64 %i
  br label %join
right:
  %b = getelementptr i8, ptr %q, i64 %j
  br label %join
join:
  %r = phi ptr [ %a, %left ], [ %b, %right ]
  ret ptr %r
}

; fires: branch-same-successors
; not: icmp
define void @branch_decides_nothing(i8 %x) {
  %c = icmp eq i8 %x, 3
  br i1 %c, label %next, label %next
next:
  ret void
}

; fires: branch-same-successors
; not: mul
define void @switch_decides_nothing(i8 %x) {
  %square = mul i8 %x, %x
  switch i8 %square, label %next [ i8 4, label %next ]
next:
  ret void
}

; fires: switch-on-sum
; has: switch i8 %x
; has: i8 1, label %other
define i8 @switch_decides_something(i8 %x) {
  %sum = add i8 %x, 3
  switch i8 %sum, label %next [ i8 4, label %other ]
next:
  ret i8 0
other:
  ret i8 1
}

; fires: branch-on-not
; has: br i1 %c, label %no, label %yes
define i8 @branch_on_not(i1 %c) {
  %not = xor i1 %c, true
  br i1 %not, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 0
}

; has: yes:
; then: mul
define i8 @needed_on_one_path(i1 %c, i8 %x) {
  %square = mul i8 %x, %x
  br i1 %c, label %yes, label %no
yes:
  ret i8 %square
no:
  ret i8 0
}

; fires: phi-dead-cycle
; not: udiv
define void @dead_cycle(i8 %x, i1 %again) {
entry:
  br label %loop
loop:
  %v = phi i8 [ %x, %entry ], [ %next, %loop ]
  %next = udiv i8 100, %v
  br i1 %again, label %loop, label %done
done:
  ret void
}

; unchanged
define i8 @undef_edge_may_not_become_poison(i1 %c, i8 %x) {
entry:
  br i1 %c, label %left, label %join
left:
  br label %join
join:
  %r = phi i8 [ %x, %left ], [ undef, %entry ]
  ret i8 %r
}

; unchanged
define i8 @unreachable_code() {
  ret i8 0
never:
  %self = add i8 %self, 1
  br label %never
}

declare void @opaque()
declare i32 @personality(...)
