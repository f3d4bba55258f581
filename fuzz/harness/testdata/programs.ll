; Each external function is a program that every machine must run as the interpreter does.

@counter = global i32 7
@hidden = internal global [3 x i16] [i16 1, i16 2, i16 3]
@outside = external global i64
@stdout = external global ptr
@format = private constant [14 x i8] c"%d %s %g %lld\00"
@word = private constant [3 x i8] c"hi\00"
@halfway = internal global i64 4611686293305294849
@factor = internal global float 0x3FF0010000000000
@pointers = internal constant [2 x ptr] [ptr @double, ptr @negate]

declare void @observe(i64)
declare signext i16 @ask(i8 zeroext, double)
declare { i32, float } @pair(<4 x i32>)
declare void @look(ptr)
declare void @copy(i32, ptr byval([5 x i64]) align 8)
declare void @packed(ptr byval([4 x i64]) align 2, ptr byval(i16) align 2)
declare i32 @several(i32, ...)
declare i32 @printf(ptr, ...)
declare i32 @fputs(ptr, ptr)
declare void @exit(i32)
declare float @floorf(float)
declare float @llvm.fma.f32(float, float, float)
declare double @llvm.round.f64(double)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)

define i64 @many(i8 signext %a, i16 zeroext %b, i32 %c, i64 %d, float %e, double %f, i1 %g, i64 %h, i64 %i, i64 %j, i17 %k) {
  %a64 = sext i8 %a to i64
  %b64 = zext i16 %b to i64
  %k64 = sext i17 %k to i64
  %wide = fpext float %e to double
  %less = fcmp olt double %wide, %f
  %either = xor i1 %less, %g
  %first = select i1 %either, i64 %d, i64 %h
  %s1 = add i64 %a64, %b64
  %s2 = mul i64 %s1, %first
  %s3 = xor i64 %s2, %i
  %s4 = sub i64 %s3, %j
  %s5 = add i64 %s4, %k64
  ret i64 %s5
}

define { i8, [2 x double], <4 x i32> } @aggregate({ i8, [2 x double], <4 x i32> } %s, <4 x i32> %v) {
  %old = extractvalue { i8, [2 x double], <4 x i32> } %s, 2
  %sum = add <4 x i32> %old, %v
  %new = insertvalue { i8, [2 x double], <4 x i32> } %s, <4 x i32> %sum, 2
  ret { i8, [2 x double], <4 x i32> } %new
}

define fastcc ptr @memory(ptr %p, i32 %x) {
  %count = load i32, ptr @counter
  %more = add i32 %count, %x
  store i32 %more, ptr @counter
  %secret = load i16, ptr @hidden
  store i16 99, ptr @hidden
  store i16 %secret, ptr %p, align 1
  %next = getelementptr i8, ptr %p, i32 2
  ret ptr %next
}

define i64 @external() {
  %v = load i64, ptr @outside
  ret i64 %v
}

define i32 @observers(i64 %x, <4 x i32> %v) {
  call void @observe(i64 %x)
  %answer = call signext i16 @ask(i8 zeroext 200, double 1.5)
  %wide = sext i16 %answer to i64
  store i32 1, ptr @counter
  call void @observe(i64 %wide)
  %both = call { i32, float } @pair(<4 x i32> %v)
  %first = extractvalue { i32, float } %both, 0
  %r = call i32 (i32, ...) @several(i32 %first, double 2.5, i64 %x)
  ret i32 %r
}

define i8 @locals(i64 %x) {
  %near = alloca [5 x i64], align 8
  %far = alloca [4000 x i8], align 8
  store [5 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5], ptr %near
  store i64 %x, ptr %near
  store i64 %x, ptr %far
  call void @copy(i32 1, ptr byval([5 x i64]) align 8 %near)
  call void @look(ptr %near)
  call void @look(ptr %far)
  %r = load i8, ptr %near
  ret i8 %r
}

define void @underaligned(ptr align 2 %p) {
  call void @packed(ptr byval([4 x i64]) align 2 %p, ptr byval(i16) align 2 %p)
  ret void
}

define void @output(i32 %x, i64 %y) {
  %n = call i32 (ptr, ...) @printf(ptr @format, i32 %x, ptr @word, double 0.25, i64 %y)
  %out = load ptr, ptr @stdout
  %m = call i32 @fputs(ptr @word, ptr %out)
  call void @exit(i32 3)
  unreachable
}

define i64 @helpers(i64 %x, i64 %y, i8 %length) {
  %from = alloca [256 x i8], align 8
  %to = alloca [256 x i8], align 8
  %odd = or i64 %y, 1
  %quotient = udiv i64 %x, %odd
  store i64 %quotient, ptr %from
  %n = zext i8 %length to i32
  %enough = or i32 %n, 8
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 %enough, i1 false)
  %copied = load i64, ptr %to
  %float = uitofp i64 %copied to float
  %third = fdiv float %float, 3.0
  %floor = call float @floorf(float %third)
  %r = fptoui float %floor to i64
  ret i64 %r
}

define double @math(double %x, double %y) {
  %rest = frem double %x, %y
  %r = call double @llvm.round.f64(double %rest)
  ret double %r
}

define internal i32 @double(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

define private i32 @negate(i32 %x) {
  %r = sub i32 0, %x
  ret i32 %r
}

define i32 @tables(i32 %x) {
  %low = and i32 %x, 7
  switch i32 %low, label %other [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %a  i32 5, label %c ]
a:
  %ra = mul i32 %x, %x
  ret i32 %ra
b:
  %rb = lshr i32 %x, 3
  ret i32 %rb
c:
  %rc = xor i32 %x, 77
  ret i32 %rc
d:
  store i32 %x, ptr @counter
  ret i32 0
other:
  %which = and i32 %x, 1
  %place = getelementptr ptr, ptr @pointers, i32 %which
  %f = load ptr, ptr %place
  %r = call i32 %f(i32 %x)
  ret i32 %r
}

define i32 @atomics(i32 %x) {
  %old = atomicrmw umin ptr @counter, i32 %x seq_cst
  %pair = cmpxchg ptr @counter, i32 7, i32 %x seq_cst seq_cst
  %seen = extractvalue { i32, i1 } %pair, 0
  %r = add i32 %old, %seen
  ret i32 %r
}

; Emulators are apt to round these to double first, which gives the float below the right one.
define <2 x float> @rounding() {
  %n = load volatile i64, ptr @halfway
  %converted = sitofp i64 %n to float
  %x = load volatile float, ptr @factor
  %fused = call float @llvm.fma.f32(float %x, float %x, float 0x39B0000000000000)
  %one = insertelement <2 x float> poison, float %converted, i32 0
  %both = insertelement <2 x float> %one, float %fused, i32 1
  ret <2 x float> %both
}
