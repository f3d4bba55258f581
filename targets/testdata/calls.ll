define internal i32 @twice(i32 %x) noinline {
  %r = add i32 %x, %x
  ret i32 %r
}

; fires: codegen/tail-call
define i32 @sibling(i32 %x) {
  %r = tail call i32 @twice(i32 %x)
  ret i32 %r
}

; holds: codegen/tail-call
define i32 @work_after_call(i32 %x) {
  %a = tail call i32 @twice(i32 %x)
  %r = add i32 %a, %x
  ret i32 %r
}

; A parameter that nothing reads gets no place in a frame.
; not x86_64: rsp
; not riscv64: x2,
; not ppc64le: r1,
define i64 @second(i64 %unused, i64 %x) {
  ret i64 %x
}

@pointer = global ptr @twice

define i32 @indirect(i32 %x) {
  %f = load ptr, ptr @pointer
  %r = tail call i32 %f(i32 %x)
  ret i32 %r
}

define internal i64 @ends(ptr byval([40 x i64]) align 64 %s, i8 signext %c) noinline {
  %p = getelementptr i64, ptr %s, i64 39
  %a = load i64, ptr %s
  %b = load i64, ptr %p
  store i64 0, ptr %s
  %bits = ptrtoint ptr %s to i64
  %low = and i64 %bits, 63
  %wide = sext i8 %c to i64
  %d = sub i64 %a, %b
  %e = add i64 %d, %low
  %r = xor i64 %e, %wide
  ret i64 %r
}

define internal i64 @relay(ptr byval([40 x i64]) align 64 %s, i8 signext %c) noinline {
  %r = musttail call i64 @ends(ptr byval([40 x i64]) align 64 %s, i8 signext %c)
  ret i64 %r
}

define i64 @by_value(i64 %x, i8 %c) {
  %box = alloca [40 x i64], align 64
  %p = getelementptr i64, ptr %box, i64 39
  store i64 %x, ptr %box
  store i64 2, ptr %p
  %a = call i64 @relay(ptr byval([40 x i64]) align 64 %box, i8 signext %c)
  %kept = load i64, ptr %box
  %r = add i64 %a, %kept
  ret i64 %r
}

define i200 @wide(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i128 %f, i8 zeroext %g, i200 %h) {
  %x = zext i128 %f to i200
  %y = zext i8 %g to i200
  %z = add i200 %x, %y
  %r = xor i200 %z, %h
  ret i200 %r
}

define { double, float, double, float } @four_floats(double %x, float %y) {
  %a = insertvalue { double, float, double, float } zeroinitializer, double %x, 2
  %r = insertvalue { double, float, double, float } %a, float %y, 3
  ret { double, float, double, float } %r
}

; Takes pairs of an i32 and a double, from a copy of its list.
define internal double @pairs(i32 %n, ...) noinline {
entry:
  %list = alloca [4 x i64], align 16
  %copy = alloca [4 x i64], align 16
  call void @llvm.va_start(ptr %list)
  call void @llvm.va_copy(ptr %copy, ptr %list)
  br label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %next, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %total, %loop ]
  %i = va_arg ptr %copy, i32
  %d = va_arg ptr %copy, double
  %weight = sitofp i32 %i to double
  %term = fmul double %weight, %d
  %total = fadd double %sum, %term
  %next = add i32 %left, -1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret double %total
}

define double @variadic(i32 %x) {
  %r = call double (i32, ...) @pairs(i32 10, i32 %x, double 1.0, i32 2, double 2.0, i32 3, double 4.0, i32 4, double 8.0, i32 5, double 16.0, i32 6, double 32.0, i32 7, double 64.0, i32 8, double 128.0, i32 9, double 256.0, i32 %x, double 512.0)
  ret double %r
}
