; passes: dse

declare void @may_exit() memory(none)
declare void @use(ptr)

; fires: overwritten
; not: store i8 1
define void @overwritten_on_both_paths(i1 %c, ptr %p) {
  store i8 1, ptr %p
  br i1 %c, label %left, label %right
left:
  store i8 2, ptr %p
  ret void
right:
  store i16 3, ptr %p, align 1
  ret void
}

; unchanged
define i8 @may_be_read_or_seen(ptr %p, ptr %q) {
  store i8 1, ptr %p
  %r = load i8, ptr %q
  store i8 2, ptr %p
  call void @may_exit()
  store i16 3, ptr %p, align 1
  store i8 4, ptr %p
  ret i8 %r
}

; fires: unread-alloca
; has: store i8 1
; not: store i8 2
; not: store i8 3
define void @the_frame_dies(i1 %i) {
  %shown = alloca i8
  %unread = alloca i8
  store i8 1, ptr %shown
  store i8 2, ptr %unread
  call void @use(ptr %shown)
  store i8 3, ptr %shown
  ret void
}

; fires: unchanged
; not: store
define void @stores_what_is_there(ptr %p) {
  %x = load i8, ptr %p
  store i8 %x, ptr %p
  ret void
}

; unchanged
define void @no_longer_there(ptr %p, ptr %q) {
  %x = load i8, ptr %p
  store i8 0, ptr %q
  store i8 %x, ptr %p
  ret void
}

; unchanged
define void @makes_padding_undef(ptr %p) {
  %x = load { i8, i32 }, ptr %p
  store { i8, i32 } %x, ptr %p
  ret void
}

; not: store
define void @has_no_padding(ptr %p) {
  %x = load { i32, i32 }, ptr %p
  store { i32, i32 } %x, ptr %p
  ret void
}
