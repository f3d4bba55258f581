; passes: instcombine

; fires: fcmp-undef-ordered
; has: ret i1 false
; plant: fcmp-undef
define i1 @fcmp_undef_ordered(float %x) {
  %c = fcmp oeq float %x, undef
  ret i1 %c
}

; fires: fcmp-undef-unordered
; has: ret i1 true
define i1 @fcmp_undef_unordered(float %x) {
  %c = fcmp ult float undef, %x
  ret i1 %c
}

; unchanged
define <2 x i1> @fcmp_one_undef_lane(<2 x float> %x) {
  %c = fcmp oeq <2 x float> %x, <float undef, float 1.0>
  ret <2 x i1> %c
}

; fires: select-merge-and
; has: select i1 %a, i1 %b, i1 false
; plant: select-merge
define i8 @merge_and(i1 %a, i1 %b, i8 %x, i8 %y) {
  %inner = select i1 %b, i8 %x, i8 %y
  %outer = select i1 %a, i8 %inner, i8 %y
  ret i8 %outer
}

; fires: select-merge-or
; has: select i1 %a, i1 true, i1 %b
define i8 @merge_or(i1 %a, i1 %b, i8 %x, i8 %y) {
  %inner = select i1 %b, i8 %x, i8 %y
  %outer = select i1 %a, i8 %x, i8 %inner
  ret i8 %outer
}

; unchanged
define <2 x i8> @merge_scalar_with_vector(i1 %a, <2 x i1> %b, <2 x i8> %x, <2 x i8> %y) {
  %inner = select <2 x i1> %b, <2 x i8> %x, <2 x i8> %y
  %outer = select i1 %a, <2 x i8> %inner, <2 x i8> %y
  ret <2 x i8> %outer
}

; fires: not-smax-nots
; has: @llvm.smin.i8(i8 %a, i8 %b)
; plant: min-max-sign
define i8 @not_max(i8 %a, i8 %b) {
  %na = xor i8 %a, -1
  %nb = xor i8 %b, -1
  %max = call i8 @llvm.smax.i8(i8 %na, i8 %nb)
  %r = xor i8 %max, -1
  ret i8 %r
}

; unchanged
define i8 @not_max_of_plain_values(i8 %a, i8 %b) {
  %max = call i8 @llvm.smax.i8(i8 %a, i8 %b)
  %r = xor i8 %max, -1
  ret i8 %r
}

; fires: select-cttz
; has: @llvm.cttz.i8(i8 %x, i1 false)
; not: select
; plant: count-zero-poison
define i8 @guarded_cttz(i8 %x) {
  %zero = icmp eq i8 %x, 0
  %n = call i8 @llvm.cttz.i8(i8 %x, i1 true)
  %r = select i1 %zero, i8 8, i8 %n
  ret i8 %r
}

; fires: select-ctlz-zext-inverted
; has: @llvm.ctlz.i8(i8 %x, i1 false)
define i32 @guarded_ctlz_extended(i8 %x) {
  %some = icmp ne i8 %x, 0
  %n = call i8 @llvm.ctlz.i8(i8 %x, i1 true)
  %wide = zext i8 %n to i32
  %r = select i1 %some, i32 %wide, i32 8
  ret i32 %r
}

; fires: select-cttz-trunc
define i4 @guarded_cttz_truncated(i8 %x) {
  %zero = icmp eq i8 %x, 0
  %n = call i8 @llvm.cttz.i8(i8 %x, i1 true)
  %narrow = trunc i8 %n to i4
  %r = select i1 %zero, i4 8, i4 %narrow
  ret i4 %r
}

; unchanged
define i8 @cttz_guarded_by_another_count(i8 %x) {
  %zero = icmp eq i8 %x, 0
  %n = call i8 @llvm.cttz.i8(i8 %x, i1 true)
  %r = select i1 %zero, i8 7, i8 %n
  ret i8 %r
}

; fires: logic-ranges
; has: add i8 %x, -10
; has: , 10
define i1 @two_bounds(i8 %x) {
  %low = icmp sge i8 %x, 10
  %high = icmp slt i8 %x, 20
  %r = select i1 %low, i1 %high, i1 false
  ret i1 %r
}

; fires: logic-one-bit-apart
define i1 @either_case(i8 %x) {
  %upper = icmp eq i8 %x, 65
  %lower = icmp eq i8 %x, 97
  %r = or i1 %upper, %lower
  ret i1 %r
}

; fires: logic-implied
; has: ret i1 %less
define i1 @implied(i8 %x, i8 %y) {
  %less = icmp ult i8 %x, %y
  %differ = icmp ne i8 %y, %x
  %r = and i1 %differ, %less
  ret i1 %r
}

; fires: select-implied
; not: %z, 
define i8 @implied_arm(i8 %n, i8 %x, i8 %y, i8 %w) {
  %small = icmp ult i8 %n, 4
  %medium = icmp ult i8 %n, 9
  %z = select i1 %medium, i8 %x, i8 %y
  %r = select i1 %small, i8 %z, i8 %w
  ret i8 %r
}

; fires: into-select
; has: select i1 %c, i8 15, i8 21
define i8 @constant_arms(i1 %c) {
  %s = select i1 %c, i8 5, i8 7
  %r = mul i8 3, %s
  ret i8 %r
}

; unchanged
define i8 @undef_arm_may_not_become_poison(i1 %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 undef
  ret i8 %r
}

declare i8 @llvm.smax.i8(i8, i8)
declare i8 @llvm.cttz.i8(i8, i1)
declare i8 @llvm.ctlz.i8(i8, i1)

; The select is visited while its condition compares two constants, and must not be rebuilt for ever.
; not: select
define void @select_of_a_constant_compare(i8 %x, ptr %p) {
entry:
  br label %loop
loop:
  %zero = phi i8 [ 0, %entry ], [ %still, %loop ]
  %y = phi i8 [ %x, %entry ], [ %next, %loop ]
  %c = icmp ne i8 %zero, 0
  %shown = select i1 %c, i8 %y, i8 0
  %d = icmp ne i8 %zero, 0
  %next = select i1 %d, i8 0, i8 %y
  %still = add i8 0, %zero
  store i8 %shown, ptr %p
  %again = icmp eq i8 %x, 7
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
