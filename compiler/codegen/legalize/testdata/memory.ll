%record = type { i8, [4 x i32], double }

@table = global [3 x %record] zeroinitializer
@text = constant [24 x i8] c"abcdefghijklmnopqrstuvwx"

; bare64: and shl getelementptr getelementptr load ret
define double @address(i64 %i) {
  %j = and i64 %i, 1
  %p = getelementptr %record, ptr @table, i64 %j
  %q = getelementptr %record, ptr %p, i64 1, i32 2
  %r = load double, ptr %q
  ret double %r
}

; The compare and the address move to where they are used.
; bare32: br icmp br getelementptr load ret ret
define i32 @sinking(i32 %x) {
entry:
  %c = icmp ult i32 %x, 100
  %p = getelementptr i8, ptr @text, i32 4
  br label %test
test:
  br i1 %c, label %load, label %none
load:
  %r = load i32, ptr %p, align 1
  ret i32 %r
none:
  ret i32 0
}

; sparse: load getelementptr load store getelementptr store ret
define void @small_copy() {
  call void @llvm.memcpy.p0.p0.i64(ptr @table, ptr @text, i64 24, i1 false)
  ret void
}

define void @copies(i8 %byte, i4 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr @table, ptr @text, i64 23, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr getelementptr (i8, ptr @table, i32 3), ptr @table, i64 15, i1 false)
  call void @llvm.memset.p0.i64(ptr getelementptr (i8, ptr @table, i32 30), i8 %byte, i64 15, i1 false)
  %size = zext i4 %n to i32
  call void @llvm.memset.p0.i32(ptr getelementptr (i8, ptr @table, i32 50), i8 %byte, i32 %size, i1 false)
  call void @llvm.memmove.p0.p0.i32(ptr getelementptr (i8, ptr @table, i32 1), ptr @table, i32 %size, i1 false)
  ret void
}

define { i16, <2 x i7>, [2 x half] } @aggregates(i1 %c, { i16, <2 x i7>, [2 x half] } %x, half %h) {
  %y = insertvalue { i16, <2 x i7>, [2 x half] } %x, half %h, 2, 1
  %r = select i1 %c, { i16, <2 x i7>, [2 x half] } %x, { i16, <2 x i7>, [2 x half] } %y
  ret { i16, <2 x i7>, [2 x half] } %r
}

define <4 x i16> @masked(<4 x i1> %mask, <4 x i16> %x) {
  %a = call <4 x i16> @llvm.masked.load.v4i16.p0(ptr @text, <4 x i1> %mask, <4 x i16> %x)
  call void @llvm.masked.compressstore.v4i16(<4 x i16> %a, ptr @table, <4 x i1> %mask)
  %pointers = getelementptr i16, ptr @table, <4 x i8> <i8 9, i8 7, i8 7, i8 12>
  call void @llvm.masked.scatter.v4i16.v4p0(<4 x i16> %x, <4 x ptr> align 2 %pointers, <4 x i1> %mask)
  %r = call <4 x i16> @llvm.masked.expandload.v4i16(ptr @text, <4 x i1> %mask, <4 x i16> %a)
  ret <4 x i16> %r
}

define { i8, i1 } @atomics(i8 %x, i32 %y, i32 %z) {
  %a = atomicrmw nand ptr @table, i32 %y seq_cst
  %b = atomicrmw udec_wrap ptr @table, i32 %z monotonic
  %c = atomicrmw min ptr @table, i8 %x monotonic
  %d = cmpxchg ptr @table, i32 %a, i32 %y seq_cst seq_cst
  %r = cmpxchg ptr @table, i8 %c, i8 7 seq_cst seq_cst
  ret { i8, i1 } %r
}

define <4 x i32> @altivec(<4 x i32> %x) {
  %slot = alloca [2 x <4 x i32>], align 16
  %inside = getelementptr i8, ptr %slot, i32 21
  call void @llvm.ppc.altivec.stvx(<4 x i32> %x, ptr %inside)
  %r = call <4 x i32> @llvm.ppc.altivec.lvx(ptr %inside)
  ret <4 x i32> %r
}

declare void @llvm.ppc.altivec.stvx(<4 x i32>, ptr)
declare <4 x i32> @llvm.ppc.altivec.lvx(ptr)
