; targets: mips32r6

; A float compare gives 0 or -1, so a sign extension is free and a zero extension is not.
; fires: mips32r6/extend-float-compare
; not: subu
define i32 @float_mask(float %x, float %y) {
  %c = fcmp olt float %x, %y
  %r = sext i1 %c to i32
  ret i32 %r
}

; holds: mips32r6/extend-float-compare
; has: subu
define i32 @integer_mask(i32 %x, i32 %y) {
  %c = icmp slt i32 %x, %y
  %r = sext i1 %c to i32
  ret i32 %r
}

; fires: mips32r6/add-float-compare
; has: subu
define i32 @count_float(i32 %n, double %x, double %y) {
  %c = fcmp une double %x, %y
  %one = zext i1 %c to i32
  %r = add i32 %one, %n
  ret i32 %r
}

; fires: mips32r6/add-float-compare
define i32 @neighbours(float %x, float %y) {
  %c = fcmp oge float %x, %y
  %r = select i1 %c, i32 8, i32 7
  ret i32 %r
}

; holds: mips32r6/add-float-compare
; has: addu
define i32 @count_integer(i32 %n, i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %one = zext i1 %c to i32
  %r = add i32 %one, %n
  ret i32 %r
}

; has: jalr $zero, $ra
; fires: mips32r6/fill-delay-slot
; not: nop
define i32 @returns(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}

@pointer = global ptr @returns

; What sets the jump's own register stays before it.
; has: jalr $zero, $t9
; has: nop
define i32 @jumps(i32 %x) {
  %f = load ptr, ptr @pointer
  %r = tail call i32 %f(i32 %x)
  ret i32 %r
}

; holds: mips32r6/fill-delay-slot
define void @nothing_to_delay() {
  ret void
}

declare void @effect()

; A call would land in the forbidden slot of the branch.
; has: nop
define void @forbidden(i32 %x) {
entry:
  %c = icmp eq i32 %x, 0
  br i1 %c, label %done, label %call
call:
  call void @effect()
  br label %done
done:
  ret void
}

; not: nop
define i32 @permitted(i32 %x, i32 %y) {
entry:
  %c = icmp slt i32 %x, %y
  br i1 %c, label %one, label %two
one:
  ret i32 100001
two:
  ret i32 100002
}

; has: $f1,
define float @any_register(float %x, float %y) {
  %a = fadd float %x, %y
  %b = fsub float %x, %y
  %c = fmul float %a, %b
  %r = fdiv float %c, %a
  ret float %r
}

; not: $f1,
; not: $f3,
define float @even_registers(float %x, float %y) "target-features"="+nooddspreg" {
  %a = fadd float %x, %y
  %b = fsub float %x, %y
  %c = fmul float %a, %b
  %r = fdiv float %c, %a
  ret float %r
}

; not: balc
; not: trunc.
define i64 @to_wide(float %x) {
  %r = fptosi float %x to i64
  ret i64 %r
}

; has: trunc.w.s
define i32 @to_word(float %x) {
  %r = fptosi float %x to i32
  ret i32 %r
}

; fires: mips32r6/scaled-sum
; fires: mips32r6/extract-field
define i32 @scaled(i32 %x, i32 %y) {
  %a = lshr i32 %y, 9
  %b = and i32 %a, 63
  %c = shl i32 %b, 4
  %r = add i32 %c, %x
  ret i32 %r
}

; holds: mips32r6/scaled-sum
; holds: mips32r6/extract-field
define i32 @out_of_range(i32 %x, i32 %y) {
  %a = lshr i32 %y, 27
  %b = and i32 %a, 63
  %c = shl i32 %b, 5
  %r = add i32 %c, %x
  ret i32 %r
}
