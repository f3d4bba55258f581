; Random operands all but never fall on a tie, so these functions make ties, and their neighbours.

define { half, half } @half_ties(i15 %bits, i2 %nudge) {
  %below.bits = zext i15 %bits to i16
  %above.bits = add i16 %below.bits, 1
  %below = bitcast i16 %below.bits to half
  %above = bitcast i16 %above.bits to half
  %a = fpext half %below to double
  %b = fpext half %above to double
  %sum = fadd double %a, %b
  %tie = fmul double %sum, 0.5
  %double = call double @nudged(double %tie, i2 %nudge)
  %float = fptrunc double %double to float
  %x = fptrunc double %double to half
  %y = fptrunc float %float to half
  %first = insertvalue { half, half } poison, half %x, 0
  %both = insertvalue { half, half } %first, half %y, 1
  ret { half, half } %both
}

define bfloat @bfloat_ties(i16 %bits, i2 %nudge) {
  %wide = zext i16 %bits to i32
  %placed = shl i32 %wide, 16
  %tie.bits = or i32 %placed, 32768
  %tie = bitcast i32 %tie.bits to float
  %exact = fpext float %tie to double
  %double = call double @nudged(double %exact, i2 %nudge)
  %r = fptrunc double %double to bfloat
  ret bfloat %r
}

define double @nudged(double %x, i2 %nudge) {
  %bits = bitcast double %x to i64
  %step = sext i2 %nudge to i64
  %moved = add i64 %bits, %step
  %r = bitcast i64 %moved to double
  ret double %r
}

define { float, float, double, bfloat } @integer_ties(i2 %digits, i2 %nudge) {
  %step = sext i2 %nudge to i128
  %low = zext i2 %digits to i128
  %spread = mul i128 %low, u0x80008000000400
  %top = or i128 %spread, u0x8000000000000000
  %n = add i128 %top, %step
  %word = trunc i128 %n to i64
  %float.tie = and i64 %word, u0x800001ffffffffff
  %clean = and i64 %float.tie, u0xffffffffffff83ff
  %a = uitofp i64 %clean to float
  %wide = zext i64 %clean to i128
  %b = sitofp i128 %wide to float
  %c = uitofp i128 %n to double
  %short.tie = and i64 %word, u0xff800000000000ff
  %d = uitofp i64 %short.tie to bfloat
  %r0 = insertvalue { float, float, double, bfloat } poison, float %a, 0
  %r1 = insertvalue { float, float, double, bfloat } %r0, float %b, 1
  %r2 = insertvalue { float, float, double, bfloat } %r1, double %c, 2
  %r3 = insertvalue { float, float, double, bfloat } %r2, bfloat %d, 3
  ret { float, float, double, bfloat } %r3
}

; The product lies exactly between two bfloats, and the addend is too small for a double to hold the sum.
define bfloat @fused_tie(i1 %negative) {
  %tiny = select i1 %negative, bfloat 0xR8080, bfloat 0xR0080
  %r = call bfloat @llvm.fma.bf16(bfloat 0xR3F88, bfloat 0xR3F88, bfloat %tiny)
  ret bfloat %r
}

define { float, double } @halves(i4 %n) {
  %whole = sitofp i4 %n to double
  %x = fmul double %whole, 0.5
  %single = fptrunc double %x to float
  %a = call float @llvm.round.f32(float %single)
  %b = call double @llvm.roundeven.f64(double %x)
  %first = insertvalue { float, double } poison, float %a, 0
  %both = insertvalue { float, double } %first, double %b, 1
  ret { float, double } %both
}
