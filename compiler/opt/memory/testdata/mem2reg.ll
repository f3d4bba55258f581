; passes: mem2reg

declare void @use(ptr)

; has: phi i8
; not: alloca
define i8 @two_stores(i1 %c, i8 %x) {
  %slot = alloca i8
  store i8 1, ptr %slot
  br i1 %c, label %side, label %join
side:
  store i8 %x, ptr %slot
  br label %join
join:
  %r = load i8, ptr %slot
  ret i8 %r
dead:
  store i8 2, ptr %slot
  br label %join
}

; has: ret i8 undef
define i8 @a_new_life_forgets(i8 %x) {
  %slot = alloca i8
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i8 %x, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  call void @llvm.lifetime.start.p0(ptr %slot)
  %r = load i8, ptr %slot
  ret i8 %r
}

; unchanged
define i8 @escaped_volatile_or_retyped() {
  %escaped = alloca i8
  %volatile = alloca i8
  %retyped = alloca i16
  call void @use(ptr %escaped)
  store volatile i8 1, ptr %volatile
  store i16 1, ptr %retyped
  %r = load i8, ptr %retyped
  ret i8 %r
}
