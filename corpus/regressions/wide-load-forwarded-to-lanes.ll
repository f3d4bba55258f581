; instcombine took the lanes from an earlier, wider load, which one poison lane had spoiled as a whole.
@lanes = global [2 x i32] zeroinitializer, align 4
@whole = global i64 0, align 8

define void @f(i32 %x, ptr %p) {
  store i32 %x, ptr %p, align 4
  %wide = load i64, ptr %p, align 4
  %pair = load <2 x i32>, ptr %p, align 4
  store <2 x i32> %pair, ptr @lanes, align 4
  store i64 %wide, ptr @whole, align 8
  ret void
}
