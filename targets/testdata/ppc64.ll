; targets: ppc64le ppc64

%pair = type { i64, i64 }

declare void @observe(ptr)

; The byval skips r4, so it comes in r5 and r6, and what follows it in r7.
; has: std r5,
; has: mr r3,r7
; not: std r4,
define i64 @skips_a_register(i64 %first, ptr byval(%pair) align 16 %s, i64 %after) noinline {
  %seen = load volatile i64, ptr %s
  ret i64 %after
}

; has: std r4,
; has: mr r3,r6
define i64 @skips_none(i64 %first, ptr byval(%pair) align 8 %s, i64 %after) noinline {
  %seen = load volatile i64, ptr %s
  ret i64 %after
}

; Aligned in the save area, past its registers; an array, which llc does not align; and one that ends its word.
define internal i64 @shows(i64 %x, ptr byval({ [9 x i64] }) align 32 %a, ptr byval([2 x i64]) align 64 %b, ptr byval(i8) align 4 %c) noinline {
  call void @observe(ptr %a)
  call void @observe(ptr %b)
  call void @observe(ptr %c)
  ret i64 %x
}

define i64 @aligned_copies(i64 %x) {
  %p = alloca [9 x i64], align 64
  %last = getelementptr i64, ptr %p, i64 8
  store [9 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9], ptr %p
  store i64 %x, ptr %last
  %r = call i64 @shows(i64 %x, ptr byval({ [9 x i64] }) align 32 %p, ptr byval([2 x i64]) align 64 %p, ptr byval(i8) align 4 %p)
  ret i64 %r
}

define internal i32 @element(ptr %p, i64 %i) noinline {
  %q = getelementptr i32, ptr %p, i64 %i
  %r = load i32, ptr %q
  ret i32 %r
}

; fires: ppc64/short-displacement
define i32 @near_in_large_frame(i32 %x) {
  %p = alloca [10000 x i32]
  %q = getelementptr i32, ptr %p, i64 100
  store i32 %x, ptr %q
  %r = call i32 @element(ptr %p, i64 100)
  ret i32 %r
}

; The offset fits by itself, but not together with the place of the slot.
; holds: ppc64/short-displacement
define i32 @far_in_large_frame(i32 %x) {
  %p = alloca [10000 x i32]
  %q = getelementptr i32, ptr %p, i64 8191
  store i32 %x, ptr %q
  %r = call i32 @element(ptr %p, i64 8191)
  ret i32 %r
}

; fires: ppc64/rotate-and-mask
; has: rlwinm
define i32 @field(i32 %x) {
  %a = lshr i32 %x, 5
  %r = and i32 %a, 1020
  ret i32 %r
}

; holds: ppc64/rotate-and-mask
define i64 @field_with_a_hole(i64 %x) {
  %a = lshr i64 %x, 5
  %r = and i64 %a, 5
  ret i64 %r
}

; fires: ppc64/fold-complement
; has: andc
define i64 @clear(i64 %x, i64 %y) {
  %n = xor i64 %y, -1
  %r = and i64 %n, %x
  ret i64 %r
}

; fires: ppc64/test-mask
; not: cmp
define i32 @if_odd(i64 %x, i32 %y) {
  %a = and i64 %x, 32769
  %c = icmp eq i64 %a, 0
  %r = select i1 %c, i32 0, i32 %y
  ret i32 %r
}

; has: isel
; not: .TOC.
define i64 @larger(i64 %x, i64 %y) {
  %c = icmp ugt i64 %x, %y
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}

; A load of eight bytes takes no displacement that is odd.
define i64 @odd_displacement(ptr dereferenceable(16) %p) {
  %q = getelementptr i8, ptr %p, i64 3
  %r = load i64, ptr %q, align 1
  ret i64 %r
}

; A signalling NaN keeps its bits in a register, where it is a double.
define i32 @signalling(i1 %c) {
  %n = select i1 %c, i32 2139095041, i32 1
  %f = bitcast i32 %n to float
  %g = fneg float %f
  %r = bitcast float %g to i32
  ret i32 %r
}
