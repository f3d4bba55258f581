; passes: inline

declare void @use(ptr)

define internal i8 @larger(i8 %x, i8 %y) {
  %c = icmp ugt i8 %x, %y
  br i1 %c, label %first, label %second
first:
  ret i8 %x
second:
  ret i8 %y
}

; fires: call
; not: call
define i8 @two_returns(i8 %x) {
  %a = call i8 @larger(i8 %x, i8 3)
  %b = call i8 @larger(i8 9, i8 %a)
  ret i8 %b
}

define internal void @clobber(ptr byval(i32) %p) {
  %own = alloca i8
  store i32 0, ptr %p, align 1
  call void @use(ptr %own)
  ret void
}

; has: lifetime.start
; has: memcpy
; not: @clobber
define i32 @byval_gets_its_copy(ptr %p) {
  call void @clobber(ptr byval(i32) %p)
  %r = load i32, ptr %p, align 1
  ret i32 %r
}

define internal void @forwards(ptr %p) {
  tail call void @use(ptr %p)
  ret void
}

; not: tail
; not: @forwards
define void @tail_call_would_see_an_alloca() {
  %slot = alloca i8
  call void @forwards(ptr %slot)
  ret void
}

define weak i8 @replaceable() {
  ret i8 1
}

define internal i8 @refuses() noinline {
  ret i8 1
}

define internal i8 @recursive(i8 %n) {
  %done = icmp eq i8 %n, 0
  br i1 %done, label %out, label %again
again:
  %less = lshr i8 %n, 1
  %r = call i8 @recursive(i8 %less)
  ret i8 %r
out:
  ret i8 0
}

; unchanged
define i8 @holds_back() {
  %a = call i8 @replaceable()
  %b = call i8 @refuses()
  %c = call i8 @recursive(i8 %a)
  ret i8 %c
}

define internal i8 @starts_with_phi(i8 %x) {
  %none = phi i8
  ret i8 %x
}

define internal i8 @needs_slots(ptr byval(i8) %p) {
  %slot = alloca i8
  call void @use(ptr %slot)
  %x = load i8, ptr %p
  ret i8 %x
}

; has: call i8 @starts_with_phi
; not: @needs_slots
define i8 @phis_in_entries(ptr %p) {
  %none = phi i8
  %a = call i8 @needs_slots(ptr byval(i8) %p)
  %b = call i8 @starts_with_phi(i8 %a)
  ret i8 %b
}
