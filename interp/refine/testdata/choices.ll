; violated: more poisonous
; A select shields its other arm; an and does not.
define i1 @src(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}
define i1 @tgt(i1 %a, i1 %b) {
  %r = and i1 %a, %b
  ret i1 %r
}

; violated: needs undef
; Each use of undef chooses again.
define i32 @src(i32 %x) {
  %r = mul i32 %x, 2
  ret i32 %r
}
define i32 @tgt(i32 %x) {
  %r = add i32 %x, %x
  ret i32 %r
}

; holds
; Frozen poison may be any value.
define i32 @src() {
  %r = freeze i32 poison
  ret i32 %r
}
define i32 @tgt() {
  ret i32 -77
}

; violated: more undefined
; But it is one value.
define i32 @src() {
  %r = freeze i32 poison
  ret i32 %r
}
define i32 @tgt() {
  ret i32 undef
}

; violated: one of the source's results
; Bits alone cannot say that a remainder by 3 is never 3.
define i8 @src() {
  %f = freeze i8 poison
  %r = urem i8 %f, 3
  ret i8 %r
}
define i8 @tgt() {
  ret i8 3
}

; holds
; What is computed from undef may differ at each use too, so it is not enumerated.
define i8 @src() {
  %x = and i8 undef, 1
  %r = sub i8 %x, %x
  ret i8 %r
}
define i8 @tgt() {
  ret i8 -1
}

; holds
; The target may take either side of an unknown branch.
define i8 @src() {
  %c = freeze i1 poison
  br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2
}
define i8 @tgt() {
  ret i8 1
}

; violated: value mismatch
; But no third way.
define i8 @src() {
  %c = freeze i1 poison
  br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2
}
define i8 @tgt() {
  ret i8 3
}

; violated: a branch condition is undef
; The target knows that what it computes from undef is still undef.
define void @src() {
  ret void
}
define void @tgt() {
  %c = icmp slt i8 undef, 0
  br i1 %c, label %a, label %a
a:
  ret void
}

; holds: always undefined
; Undefined behaviour allows anything.
define i8 @src(i8 %x) {
  %r = udiv i8 %x, 0
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  unreachable
}

; violated: no end
; The target must end if the source does.
define void @src() {
  ret void
}
define void @tgt() {
  br label %l
l:
  br label %l
}

; inconclusive: out of fuel
; A source that never ends says nothing.
define void @src() {
  br label %l
l:
  br label %l
}
define void @tgt() {
  ret void
}

; holds
; The payload of a computed NaN is open.
define float @src(float %x) {
  %r = fmul float %x, 1.0
  ret float %r
}
define float @tgt(float %x) {
  ret float %x
}

; violated: value mismatch
; That of a negated one is not.
define float @src(float %x) {
  %r = fneg float %x
  ret float %r
}
define float @tgt(float %x) {
  %r = fsub float -0.0, %x
  ret float %r
}

; holds
; With nsz the sign of a zero operand is open too.
define float @src(float %x) {
  %r = fdiv nnan nsz float %x, -0.0
  ret float %r
}
define float @tgt(float %x) {
  %r = call float @llvm.copysign.f32(float 0x7FF0000000000000, float %x)
  ret float %r
}

; holds
; fmuladd may round twice.
define half @src(half %x, half %y, half %z) {
  %r = call half @llvm.fmuladd.f16(half %x, half %y, half %z)
  ret half %r
}
define half @tgt(half %x, half %y, half %z) {
  %p = fmul half %x, %y
  %r = fadd half %p, %z
  ret half %r
}

; violated: value mismatch
; fma may not.
define half @src(half %x, half %y, half %z) {
  %r = call half @llvm.fma.f16(half %x, half %y, half %z)
  ret half %r
}
define half @tgt(half %x, half %y, half %z) {
  %p = fmul half %x, %y
  %r = fadd half %p, %z
  ret half %r
}

; holds
; minnum may give either zero.
define float @src() {
  %r = call float @llvm.minnum.f32(float 0.0, float -0.0)
  ret float %r
}
define float @tgt() {
  ret float 0.0
}

; violated: value mismatch
; Only steering meets a compare this far from the constants.
define i1 @src(i64 %x, i64 %y) {
  %m = mul i64 %x, 1000003
  %s = add i64 %m, %y
  %t = add i64 %s, 99
  %c = icmp eq i64 %t, 81985529216486895
  ret i1 %c
}
define i1 @tgt(i64 %x, i64 %y) {
  ret i1 false
}

; holds
; Where denormals are flushed, a compare with zero says more than the bits do.
define i1 @src(float %x) "denormal-fp-math"="ieee,preserve-sign" {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 240)
  ret i1 %r
}
define i1 @tgt(float %x) "denormal-fp-math"="ieee,preserve-sign" {
  %r = fcmp oeq float %x, 0.0
  ret i1 %r
}

; holds
; But nsz never makes fabs negative in the target: no processor would show it.
define float @src(float %x) {
  %a = call nsz float @llvm.fabs.f32(float %x)
  %r = call float @llvm.fabs.f32(float %a)
  ret float %r
}
define float @tgt(float %x) {
  %r = call nsz float @llvm.fabs.f32(float %x)
  ret float %r
}

; violated: value mismatch
; Elsewhere it is a claim.
define float @src(float %x) {
  %r = fneg float %x
  ret float %r
}
define float @tgt(float %x) {
  %r = fneg nsz float %x
  ret float %r
}

; violated: one of the source's results
; Sixteen bits of undef are enumerated, on a replay too.
define i1 @src() {
  %a = call i16 @llvm.abs.i16(i16 undef, i1 false)
  %r = icmp eq i16 %a, -1
  ret i1 %r
}
define i1 @tgt() {
  ret i1 true
}

; holds
; The first lane that is set.
define i8 @src(i1 %x) {
  %r = select i1 %x, i8 1, i8 2
  ret i8 %r
}
define i8 @tgt(i1 %x) {
  %v = insertelement <2 x i1> zeroinitializer, i1 %x, i8 1
  %r = call i8 @llvm.experimental.cttz.elts.i8.v2i1(<2 x i1> %v, i1 false)
  ret i8 %r
}

; holds
; A reduction may take its lanes in any order, and a signalling NaN may wipe out those that it has met.
define float @src() {
  %r = call float @llvm.vector.reduce.fmax.v3f32(<3 x float> <float 1.0, float 2.0, float 0x7FF4000000000000>)
  ret float %r
}
define float @tgt() {
  ret float 1.0
}
