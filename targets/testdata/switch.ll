; fires: codegen/jump-table
define i32 @dense(i32 %x) {
entry:
  switch i32 %x, label %join [
    i32 -1, label %a
    i32 0, label %b
    i32 1, label %join
    i32 2, label %c
    i32 3, label %c
    i32 5, label %a
    i32 2147483647, label %b
  ]
a:
  br label %join
b:
  br label %join
c:
  ret i32 9
join:
  %r = phi i32 [ %x, %entry ], [ %x, %entry ], [ 20, %a ], [ 30, %b ]
  ret i32 %r
}

; holds: codegen/jump-table
define i32 @far_apart(i32 %x) {
  switch i32 %x, label %other [ i32 -1000, label %a  i32 0, label %b  i32 1000, label %a  i32 2000, label %b ]
a:
  ret i32 1
b:
  ret i32 2
other:
  ret i32 3
}

define i32 @sparse(i64 %x) {
  switch i64 %x, label %other [
    i64 -9223372036854775808, label %a
    i64 -1000, label %b
    i64 0, label %a
    i64 1000, label %b
    i64 9223372036854775807, label %a
  ]
a:
  ret i32 1
b:
  ret i32 2
other:
  ret i32 3
}

@labels = internal constant [2 x ptr] [ptr blockaddress(@computed, %a), ptr blockaddress(@computed, %b)]

define i32 @computed(i1 %c) {
  %i = zext i1 %c to i32
  %p = getelementptr ptr, ptr @labels, i32 %i
  %to = load ptr, ptr %p
  indirectbr ptr %to, [label %a, label %b]
a:
  ret i32 1
b:
  ret i32 2
}

; The phis exchange their values on the back edge.
define i64 @swap(i64 %x, i64 %y, i3 %n) {
entry:
  br label %loop
loop:
  %a = phi i64 [ %x, %entry ], [ %b, %loop ]
  %b = phi i64 [ %y, %entry ], [ %a, %loop ]
  %i = phi i3 [ %n, %entry ], [ %next, %loop ]
  %next = add i3 %i, -1
  %more = icmp ne i3 %i, 0
  br i1 %more, label %loop, label %done
done:
  %r = sub i64 %a, %b
  ret i64 %r
}
