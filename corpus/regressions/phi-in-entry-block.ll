; A phi in the entry block has no entries, and is poison.
define i32 @f(i1 %c, i32 %x) {
  %p = phi i32
  %slot = alloca i32, align 4
  store i32 %x, ptr %slot, align 4
  %y = load i32, ptr %slot, align 4
  %r = select i1 %c, i32 %p, i32 %y
  ret i32 %r
}
