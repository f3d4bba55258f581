; select-unequal-constant rebuilt its select for ever while the compare of two constants waited to be folded.
define void @f(i8 %x) {
entry:
  br label %bb1

bb1:
  %v1 = phi i8 [ 0, %entry ], [ %v7, %bb1 ]
  %v2 = phi i8 [ %x, %entry ], [ %v6, %bb1 ]
  %v3 = icmp ne i8 %v1, 0
  %v4 = select i1 %v3, i8 %v2, i8 0
  %v5 = icmp ne i8 %v1, 0
  %v6 = select i1 %v5, i8 0, i8 %v2
  %v7 = add i8 0, %v1
  store i8 %v4, ptr null, align 8
  br label %bb1
}
