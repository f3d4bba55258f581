; Each function is named after the plant that spoils it.

@blanks = constant [2 x i8] c"\09\0A"
@two = global [2 x i32] [i32 7, i32 8]

define i1 @fcmp-undef(float %x) {
  %r = fcmp oeq float %x, undef
  ret i1 %r
}

define i8 @select-merge(i1 %a, i1 %b, i8 %x, i8 %y) {
  %inner = select i1 %b, i8 %x, i8 %y
  %r = select i1 %a, i8 %inner, i8 %y
  ret i8 %r
}

define i8 @min-max-sign(i8 %a, i8 %b) {
  %na = xor i8 %a, -1
  %nb = xor i8 %b, -1
  %max = call i8 @llvm.smax.i8(i8 %na, i8 %nb)
  %r = xor i8 %max, -1
  ret i8 %r
}

define i8 @count-zero-poison(i8 %x) {
  %zero = icmp eq i8 %x, 0
  %n = call i8 @llvm.cttz.i8(i8 %x, i1 true)
  %r = select i1 %zero, i8 8, i8 %n
  ret i8 %r
}

define i32 @sext-wrong-bit(i8 %x) {
  %masked = and i8 %x, -65
  %r = sext i8 %masked to i32
  ret i32 %r
}

define i1 @memchr-no-range-check(i32 %c) {
  %p = call ptr @memchr(ptr @blanks, i32 %c, i64 2)
  %r = icmp ne ptr %p, null
  ret i1 %r
}

define <4 x i64> @vperm2-zero-bit(<4 x i64> %a, <4 x i64> %b) {
  %r = call <4 x i64> @llvm.x86.avx2.vperm2i128(<4 x i64> %a, <4 x i64> %b, i8 8)
  ret <4 x i64> %r
}

define <4 x i32> @lvx-unaligned(ptr align 16 %p) {
  %inside = getelementptr i8, ptr %p, i64 4
  %r = call <4 x i32> @llvm.ppc.altivec.lvx(ptr %inside)
  ret <4 x i32> %r
}

define i16 @shuffle-endianness(<4 x i8> %v) {
  %s = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 2, i32 3>
  %r = bitcast <2 x i8> %s to i16
  ret i16 %r
}

define float @retype-keeps-metadata(ptr %p) {
  %v = load i32, ptr %p, align 4, !range !0
  %r = bitcast i32 %v to float
  ret float %r
}

define i32 @gep-two-elements(i64 %i) {
  %p = getelementptr inbounds [2 x i32], ptr @two, i64 0, i64 %i
  %r = load i32, ptr %p, align 4
  ret i32 %r
}

define i8 @assume-too-late(i8 %x, i1 %c) {
  %r = and i8 %x, -16
  br i1 %c, label %promise, label %done
promise:
  %holds = icmp ult i8 %x, 16
  call void @llvm.assume(i1 %holds)
  br label %done
done:
  ret i8 %r
}

define void @unused-fold-loops(i8 %x) {
  %unused = add i8 %x, 0
  ret void
}

declare i8 @llvm.smax.i8(i8, i8)
declare i8 @llvm.cttz.i8(i8, i1)
declare ptr @memchr(ptr, i32, i64)
declare <4 x i64> @llvm.x86.avx2.vperm2i128(<4 x i64>, <4 x i64>, i8)
declare <4 x i32> @llvm.ppc.altivec.lvx(ptr)
declare void @llvm.assume(i1)

!0 = !{i32 1, i32 100}
