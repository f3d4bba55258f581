; On PowerPC "or 3, 3, 3" is no move, but a hint to change the thread's priority.
define i8 @f(i8 %x) {
  %r = or i8 %x, %x
  ret i8 %r
}
