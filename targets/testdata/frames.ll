define internal void @put(ptr %p, i64 %x) noinline {
  store i64 %x, ptr %p
  ret void
}

define i64 @large(i64 %x) {
  %near = alloca i64
  %far = alloca [5000 x i64]
  %end = getelementptr i64, ptr %far, i64 4999
  call void @put(ptr %near, i64 1)
  call void @put(ptr %end, i64 %x)
  %a = load i64, ptr %near
  %b = load i64, ptr %end
  %r = add i64 %a, %b
  ret i64 %r
}

define i64 @over_aligned(i64 %x) {
  %p = alloca i64, align 256
  call void @put(ptr %p, i64 %x)
  %bits = ptrtoint ptr %p to i64
  %low = and i64 %bits, 255
  %a = load i64, ptr %p
  %r = add i64 %a, %low
  ret i64 %r
}

define internal i64 @tenth(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %j) noinline {
  %r = sub i64 %j, %i
  ret i64 %r
}

; The arguments on the stack must not land on the dynamic alloca.
define i64 @dynamic(i64 %x, i4 %n) {
  %fixed = alloca i64
  store i64 3, ptr %fixed
  %saved = call ptr @llvm.stacksave()
  %extra = zext i4 %n to i32
  %count = add i32 %extra, 1
  %p = alloca i64, i32 %count, align 64
  call void @put(ptr %p, i64 %x)
  %t = call i64 @tenth(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 8, i64 9)
  %a = load i64, ptr %p
  call void @llvm.stackrestore(ptr %saved)
  %b = load i64, ptr %fixed
  %c = add i64 %a, %b
  %r = add i64 %c, %t
  ret i64 %r
}
