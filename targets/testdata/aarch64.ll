; targets: aarch64

; has: fcvt s0, h0
; has: fcvt h0, s0
; not: fmov
define half @half_arguments(half %x, half %y) {
  %r = fadd half %x, %y
  ret half %r
}

; has: ldr h0
; has: str h0
; not: ldrh
define half @half_memory(ptr %p, ptr %q) {
  %x = load half, ptr %p
  store half %x, ptr %q
  ret half %x
}

; has: ldrh
; not: ldr h
define i16 @short_memory(ptr %p) {
  %x = load i16, ptr %p
  ret i16 %x
}

; Just above a tie, which rounding to float would make exact.
; has: fcvt h0, d0
; not: fcvt s
define half @rounds_once(i8 %n) {
  %low = zext i8 %n to i64
  %bits = or i64 %low, u0x3FF0020000000001
  %x = bitcast i64 %bits to double
  %r = fptrunc double %x to half
  ret half %r
}

; not: fcvt h0, d0
define half @rounds_twice_as_told(double %x) {
  %f = fptrunc double %x to float
  %r = fptrunc float %f to half
  ret half %r
}

; has: sxtw
; has: #63
define i128 @sign_extends(i32 %x) {
  %r = sext i32 %x to i128
  ret i128 %r
}

; not: asr
define i128 @zero_extends(i32 %x) {
  %r = zext i32 %x to i128
  ret i128 %r
}

; has: nop
; has: sev
define void @hints() {
  call void @llvm.aarch64.hint(i32 0)
  call void @llvm.aarch64.hint(i32 4)
  ret void
}

; has: sxtw #2]
define i32 @extended_index(ptr %p, i32 %i) {
  %j = srem i32 %i, 2
  %base = getelementptr i32, ptr %p, i64 1
  %old = load volatile i32, ptr %base
  %q = getelementptr i32, ptr %p, i32 %j
  %r = load i32, ptr %q
  ret i32 %r
}

; has: lsr #7
; has: uxtw #2
define i64 @modified_operands(i64 %x, i64 %y, i32 %z) {
  %a = lshr i64 %y, 7
  %b = xor i64 %a, %x
  %c = zext i32 %z to i64
  %d = shl i64 %c, 2
  %r = sub i64 %b, %d
  ret i64 %r
}

; holds: aarch64/modified-operand
define i64 @shift_is_shared(i64 %x, i64 %y) {
  %a = lshr i64 %y, 7
  %b = add i64 %a, %x
  %r = mul i64 %b, %x
  %s = or i64 %r, %a
  ret i64 %s
}

; has: #0xff00ff00
; has: sub w
; not: movk
define i32 @immediates(i32 %x) {
  %a = and i32 %x, u0xFF00FF00
  %r = add i32 %a, -8192
  ret i32 %r
}

; has: smaddl
; has: msub
define i64 @products(i32 %x, i32 %y, i64 %z) {
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %p = mul i64 %a, %b
  %s = add i64 %p, %z
  %q = mul i64 %z, %z
  %r = sub i64 %s, %q
  ret i64 %r
}

; holds: aarch64/long-multiply
define i64 @mixed_product(i32 %x, i32 %y) {
  %a = sext i32 %x to i64
  %b = zext i32 %y to i64
  %r = mul i64 %a, %b
  ret i64 %r
}

; has: ubfx
; has: sbfx
; has: bic
define i32 @extractions(i32 %x, i32 %y) {
  %a = lshr i32 %x, 3
  %b = and i32 %a, 63
  %c = shl i32 %y, 4
  %d = ashr i32 %c, 9
  %e = xor i32 %y, -1
  %f = and i32 %e, %x
  %r = mul i32 %f, %d
  %s = mul i32 %r, %b
  ret i32 %s
}

; has: bfi
define i64 @insertion(i64 %x, i64 %y) {
  %kept = and i64 %x, -4081
  %low = and i64 %y, 255
  %moved = shl i64 %low, 4
  %r = or i64 %moved, %kept
  ret i64 %r
}

; holds: aarch64/bitfield-insert
define i64 @overlapping_insertion(i64 %x, i64 %y) {
  %kept = and i64 %x, -2033
  %low = and i64 %y, 255
  %moved = shl i64 %low, 4
  %r = or i64 %moved, %kept
  ret i64 %r
}

; has: z x0, #40
; has: cb
; not: cmp
define i32 @short_branches(i64 %x, i32 %y) {
  %m = and i64 %x, 1099511627776
  %c = icmp eq i64 %m, 0
  br i1 %c, label %clear, label %set
clear:
  %z = icmp ne i32 %y, 0
  br i1 %z, label %set, label %zero
zero:
  ret i32 7
set:
  ret i32 %y
}

; holds: aarch64/branch-on-bit
; has: tst
define i32 @two_bits(i64 %x, i32 %y) {
  %m = and i64 %x, 6
  %c = icmp eq i64 %m, 0
  %r = select i1 %c, i32 %y, i32 9
  br i1 %c, label %clear, label %set
clear:
  %n = and i32 %y, 12
  %d = icmp ne i32 %n, 0
  %s = select i1 %d, i32 %y, i32 3
  ret i32 %s
set:
  ret i32 %r
}

; has: cmn
; has: csinc
define i32 @increments(i32 %x, i32 %y) {
  %c = icmp sgt i32 %x, -5
  %next = add i32 %y, 1
  %r = select i1 %c, i32 %next, i32 %x
  ret i32 %r
}

; has: ldar
; has: stlr
; has: stlxr
define i64 @atomics(ptr align 8 %p, i64 %x, i32 %y) {
  %a = load atomic i64, ptr %p acquire, align 8
  %b = atomicrmw umax ptr %p, i64 %x seq_cst
  %pair = cmpxchg ptr %p, i64 %b, i64 3 seq_cst seq_cst
  %swapped = extractvalue { i64, i1 } %pair, 1
  %c = atomicrmw nand ptr %p, i32 %y monotonic
  %r = select i1 %swapped, i64 %a, i64 %x
  %byte = trunc i32 %c to i8
  store atomic i8 %byte, ptr %p release, align 1
  ret i64 %r
}

; An exclusive access that is not aligned would fault.
; not: ldaxr
define i32 @misaligned_atomic(ptr %p, i32 %x) {
  %r = atomicrmw add ptr %p, i32 %x seq_cst, align 1
  ret i32 %r
}
