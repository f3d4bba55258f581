; Two byval copies of different sizes and small alignments, handed to a function without a body.
declare void @observe(ptr byval([4 x i64]) align 2, ptr byval({ i8 }) align 2)

define void @f(ptr %x, ptr %y) {
  call void @observe(ptr byval([4 x i64]) align 2 %y, ptr byval({ i8 }) align 2 %x)
  ret void
}
