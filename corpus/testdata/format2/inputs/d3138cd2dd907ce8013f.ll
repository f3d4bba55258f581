; misfold input, format 1
; function: f
; input: i64 -7016996765293437282, i32 1073741823, i32 -1578447811, i32 0, i1 true, i1 false; callees seed=252 writes
; input: i64 -3930238435881878257, i32 130, i32 8388607, i32 130, i1 true, i1 false; callees seed=101 writes
; input: i64 1, i32 32767, i32 256, i32 -1632330059, i1 false, i1 false; callees seed=7 writes
; input: i64 3365194882960753783, i32 -9, i32 1198025462, i32 -1073741823, i1 true, i1 false; callees seed=59 writes
; input: i64 -9223372036854775808, i32 1, i32 8, i32 -827193756, i1 true, i1 true; callees seed=247 writes
; input: i64 -140737488355265, i32 127, i32 -416405579, i32 -4097, i1 true, i1 true; callees seed=155 writes
; origin: {"stream":"seed 8, shard 1/1","round":0,"recipe":9795653444106465850,"features":1099951309186,"yield":11,"reached":[27200,27412,44055]}

@g0 = global i32 15, align 4
@out1 = global i8 0, align 1
@out2 = global i1 false, align 1
@out3 = global i64 0, align 8

define i32 @f(i64 range(i64 1, -140737488355264) %0, i32 %1, i32 %2, i32 range(i32 0, -4096) %3, i1 noundef %4, i1 noundef %5) {
  %7 = alloca [1 x i32], align 4
  store i32 %3, ptr %7, align 4
  %8 = and i32 %2, 0
  %9 = getelementptr inbounds [1 x i32], ptr %7, i32 0, i32 %8
  %10 = sext i1 %5 to i8
  call void @llvm.memset.p0.i32(ptr @g0, i8 -128, i32 4, i1 false)
  %11 = getelementptr inbounds i32, ptr %7, i32 %8
  store i32 %1, ptr %11, align 4
  %12 = and i8 %10, 4
  store i16 0, ptr @g0, align 4
  %13 = add i8 %12, %10
  store i32 851289322, ptr %11, align 4
  store i32 %1, ptr %11, align 1
  %14 = srem i64 0, %0
  store i32 %3, ptr %11, align 4
  %15 = getelementptr [1 x i32], ptr %7, i64 0, i32 %8
  store i32 %3, ptr %15, align 4
  %16 = and i32 %1, 3
  %17 = zext i32 %16 to i64
  call void @llvm.memset.p0.i64(ptr align 4 %15, i8 -1, i64 %17, i1 false)
  %18 = load i32, ptr %9, align 1
  store i32 %18, ptr %11, align 1
  store i32 32, ptr %15, align 4
  %19 = ashr i8 %13, 1
  %20 = getelementptr i32, ptr %7, i32 %8
  store i32 %8, ptr %20, align 4
  br i1 %5, label %21, label %22

21:
  br label %26

22:
  %23 = sub i8 %19, %13
  %24 = icmp eq i32 %16, %16
  %25 = select i1 %24, i1 true, i1 %5
  store i8 %23, ptr @out1, align 1
  br label %26

26:
  %27 = phi i1 [ true, %21 ], [ %25, %22 ]
  br i1 %27, label %28, label %31

28:
  %29 = icmp eq i32 %16, %16
  %30 = select i1 %29, i1 true, i1 %5
  br label %33

31:
  %32 = select i1 %4, i64 %17, i64 %17
  br label %33

33:
  %34 = phi i1 [ %30, %28 ], [ %5, %31 ]
  %35 = phi i64 [ %14, %28 ], [ %32, %31 ]
  store i1 %34, ptr @out2, align 1
  store i64 %35, ptr @out3, align 8
  ret i32 %18
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
