; False alarm: an alloca of gigabytes overflowed the guest's stack, and that was blamed on the back end.
define void @f(i32 %n) {
  %array = alloca i32, i32 %n
  call void @escape(ptr %array)
  ret void
}

declare void @escape(ptr)
