; passes: instcombine

; fires: sext-non-negative
; has: zext nneg i8
define i32 @sext_non_negative(i8 %x) {
  %half = lshr i8 %x, 1
  %r = sext i8 %half to i32
  ret i32 %r
}

; unchanged
; plant: sext-wrong-bit
define i32 @sext_sign_unknown(i8 %x) {
  %masked = and i8 %x, -65
  %r = sext i8 %masked to i32
  ret i32 %r
}

; has: %then = lshr i8 %x, 2
; has: %else = sdiv i8 %x, 4
define i8 @branch_gives_sign(i8 %x) {
  %negative = icmp slt i8 %x, 0
  br i1 %negative, label %no, label %yes
yes:
  %then = sdiv i8 %x, 4
  ret i8 %then
no:
  %else = sdiv i8 %x, 4
  ret i8 %else
}

; has: ret i1 false
define i1 @branch_gives_non_null(ptr %p, i1 %c) {
  %some = icmp ne ptr %p, null
  %both = select i1 %c, i1 %some, i1 false
  br i1 %both, label %yes, label %no
yes:
  %r = icmp eq ptr %p, null
  ret i1 %r
no:
  ret i1 true
}

; unchanged
define i1 @paths_have_joined(ptr %p) {
  %some = icmp ne ptr %p, null
  br i1 %some, label %yes, label %join
yes:
  call void @opaque()
  br label %join
join:
  %r = icmp eq ptr %p, null
  ret i1 %r
}

@absolute = external global i8, !absolute_symbol !{i64 0, i64 256}

; unchanged
define i1 @symbol_may_be_null() {
  %r = icmp eq ptr @absolute, null
  ret i1 %r
}

; has: ret i8 1
; has: @llvm.assume(i1 %holds)
define i8 @assume_gives_bits(i8 %x) {
  %r = and i8 %x, 3
  %low = and i8 %x, 15
  %holds = icmp eq i8 %low, 5
  call void @llvm.assume(i1 %holds)
  ret i8 %r
}

; unchanged
; plant: assume-too-late
define void @assume_may_not_be_reached(i8 %x) {
  %high = and i8 %x, -16
  call void @observe(i8 %high)
  %holds = icmp ult i8 %x, 16
  call void @llvm.assume(i1 %holds)
  ret void
}

; has: zext nneg i8 %i
define void @counter_stays_non_negative(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i8 %i to i32
  call void @observe32(i32 %wide)
  %next = add nsw i8 %i, 1
  %more = icmp slt i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; fires: demanded-bypass
; has: %sum = add i8 %x, %y
define i8 @changed_operand_loses_flags(i8 %x, i8 %y) {
  %set = or i8 %x, 64
  %sum = add nuw i8 %set, %y
  %r = and i8 %sum, 15
  ret i8 %r
}

; fires: demanded-unsigned
; has: lshr
define i8 @sign_is_not_demanded(i8 %x) {
  %shifted = ashr i8 %x, 2
  %r = and i8 %shifted, 7
  ret i8 %r
}

; fires: trunc-narrow
; has: mul i8 %x, %y
define i8 @promoted_product(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = sext i8 %y to i32
  %product = mul nsw i32 %a, %b
  %r = trunc i32 %product to i8
  ret i8 %r
}

; has: add nuw nsw i32
define i8 @average_needs_its_carry(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %sum = add i32 %a, %b
  %half = lshr i32 %sum, 1
  %r = trunc i32 %half to i8
  ret i8 %r
}

; fires: bswap
; has: @llvm.bswap.i32(i32 %x)
define i32 @byte_swap(i32 %x) {
  %a = shl i32 %x, 24
  %b0 = shl i32 %x, 8
  %b = and i32 %b0, 16711680
  %c0 = lshr i32 %x, 8
  %c = and i32 %c0, 65280
  %d = lshr i32 %x, 24
  %ab = or i32 %a, %b
  %abc = or i32 %ab, %c
  %r = or i32 %abc, %d
  ret i32 %r
}

; fires: bytes-in-place
; has: and i32 %x, 65535
define i32 @bytes_put_back(i32 %x) {
  %low = trunc i32 %x to i8
  %shifted = lshr i32 %x, 8
  %high = trunc i32 %shifted to i8
  %a = zext i8 %low to i32
  %wide = zext i8 %high to i32
  %b = shl i32 %wide, 8
  %r = or i32 %a, %b
  ret i32 %r
}

; not: bswap.i16
define i16 @bytes_of_two_values(i16 %x, i16 %y) {
  %a = shl i16 %x, 8
  %b = lshr i16 %y, 8
  %r = or i16 %a, %b
  ret i16 %r
}

; fires: overflow-never
; has: ret i1 false
define i1 @halves_never_overflow(i8 %x) {
  %half = lshr i8 %x, 1
  %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %half, i8 100)
  %r = extractvalue { i8, i1 } %pair, 1
  ret i1 %r
}

; has: ret i8 %x
; has: call i8 @identity
define i8 @returned_argument(i8 %x) {
  %r = call i8 @identity(i8 returned %x)
  ret i8 %r
}

; unchanged
define void @fold_with_no_users(i8 %x) {
  %r = call i8 @identity(i8 returned %x)
  ret void
}

; unchanged
define float @subnormals_may_be_flushed(float %x) "denormal-fp-math"="preserve-sign" {
  %r = fmul float %x, 1.0
  ret float %r
}

declare void @opaque()
declare void @observe(i8)
declare void @observe32(i32)
declare i8 @identity(i8)
declare void @llvm.assume(i1)
declare { i8, i1 } @llvm.uadd.with.overflow.i8(i8, i8)
