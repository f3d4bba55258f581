; violated: call mismatch
; Calls are observed, in order,
declare void @f()
declare void @g()
define void @src() {
  call void @f()
  call void @g()
  ret void
}
define void @tgt() {
  call void @g()
  call void @f()
  ret void
}

; violated: what argument 1 of call 1 (@f) points at
; with what their arguments point at,
declare void @f(ptr)
define void @src() {
  %p = alloca i8
  store i8 1, ptr %p
  call void @f(ptr %p)
  ret void
}
define void @tgt() {
  %p = alloca i8
  call void @f(ptr %p)
  ret void
}

; violated: @g+0 at call 1
; and with the visible variables.
@g = global i8 0
declare void @f()
define void @src() {
  store i8 1, ptr @g
  call void @f()
  store i8 2, ptr @g
  ret void
}
define void @tgt() {
  call void @f()
  store i8 2, ptr @g
  ret void
}

; violated: value mismatch
; A callee may write through a pointer,
declare void @f(ptr)
define i8 @src() {
  %p = alloca i8
  store i8 1, ptr %p
  call void @f(ptr %p)
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt() {
  %p = alloca i8
  store i8 1, ptr %p
  call void @f(ptr %p)
  ret i8 1
}

; holds
; unless it is readonly; and then a constant will do.
@one = private constant i8 1
declare void @f(ptr readonly captures(none))
define i8 @src() {
  %p = alloca i8
  store i8 1, ptr %p
  call void @f(ptr %p)
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt() {
  call void @f(ptr @one)
  ret i8 1
}

; violated: division by zero
; A callee need not return,
declare void @f()
define i8 @src(i8 noundef %x) {
  call void @f()
  %r = udiv i8 1, %x
  ret i8 %r
}
define i8 @tgt(i8 noundef %x) {
  %r = udiv i8 1, %x
  call void @f()
  ret i8 %r
}

; holds
; unless it says so.
declare void @f() willreturn nounwind
define i8 @src(i8 noundef %x) {
  call void @f()
  %r = udiv i8 1, %x
  ret i8 %r
}
define i8 @tgt(i8 noundef %x) {
  %r = udiv i8 1, %x
  call void @f()
  ret i8 %r
}

; violated: value mismatch
; It may throw.
declare void @f()
declare i32 @personality(...)
define i8 @src() personality ptr @personality {
  invoke void @f() to label %a unwind label %b
a:
  ret i8 0
b:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i8 1
}
define i8 @tgt() personality ptr @personality {
  invoke void @f() to label %a unwind label %b
a:
  ret i8 0
b:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i8 2
}

; holds
; Calls that touch no memory may be merged and dropped,
declare i8 @f(i8) memory(none)
define i8 @src(i8 %x) {
  %a = call i8 @f(i8 %x)
  %b = call i8 @f(i8 %x)
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  ret i8 0
}

; violated: value mismatch
; but their arguments matter.
declare i8 @f(i8) memory(none)
define i8 @src(i8 noundef %x) {
  %r = call i8 @f(i8 %x)
  ret i8 %r
}
define i8 @tgt(i8 noundef %x) {
  %r = call i8 @f(i8 0)
  ret i8 %r
}

; violated: need not keep
; A caller cannot promise more than its callee does.
declare void @f()
define void @src() {
  call void @f()
  ret void
}
define void @tgt() memory(none) {
  call void @f()
  ret void
}

; holds
; Where the source does, the callee keeps to it.
declare void @f()
define void @src() memory(none) {
  call void @f()
  ret void
}
define void @tgt() memory(none) {
  ret void
}

; holds
; Library functions mean what they do.
@line = constant [3 x i8] c"a\0A\00"
@bare = constant [2 x i8] c"a\00"
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
define void @src() {
  %n = call i32 (ptr, ...) @printf(ptr @line)
  ret void
}
define void @tgt() {
  %n = call i32 @puts(ptr @bare)
  ret void
}

; violated: output mismatch
; Their output is observed.
declare i32 @putchar(i32)
define void @src() {
  %n = call i32 @putchar(i32 97)
  ret void
}
define void @tgt() {
  %n = call i32 @putchar(i32 98)
  ret void
}

; holds
; An x86 shift by too much gives zero.
declare <4 x i32> @llvm.x86.sse2.pslli.d(<4 x i32>, i32)
define <4 x i32> @src(<4 x i32> %x) {
  ret <4 x i32> zeroinitializer
}
define <4 x i32> @tgt(<4 x i32> %x) {
  %r = call <4 x i32> @llvm.x86.sse2.pslli.d(<4 x i32> %x, i32 32)
  ret <4 x i32> %r
}

; holds
; vperm2f128 picks halves, or zeros.
declare <4 x double> @llvm.x86.avx.vperm2f128.pd.256(<4 x double>, <4 x double>, i8)
define <4 x double> @src(<4 x double> %x, <4 x double> %y) {
  %r = call <4 x double> @llvm.x86.avx.vperm2f128.pd.256(<4 x double> %x, <4 x double> %y, i8 -125)
  ret <4 x double> %r
}
define <4 x double> @tgt(<4 x double> %x, <4 x double> %y) {
  %r = shufflevector <4 x double> %y, <4 x double> zeroinitializer, <4 x i32> <i32 2, i32 3, i32 4, i32 5>
  ret <4 x double> %r
}

; holds
; lvx is a load where the pointer is aligned,
declare <4 x i32> @llvm.ppc.altivec.lvx(ptr)
define <4 x i32> @src(ptr align 16 %p) {
  %r = call <4 x i32> @llvm.ppc.altivec.lvx(ptr %p)
  ret <4 x i32> %r
}
define <4 x i32> @tgt(ptr align 16 %p) {
  %r = load <4 x i32>, ptr %p, align 16
  ret <4 x i32> %r
}

; violated
; and only there.
declare <4 x i32> @llvm.ppc.altivec.lvx(ptr)
define <4 x i32> @src(ptr %p) {
  %r = call <4 x i32> @llvm.ppc.altivec.lvx(ptr %p)
  ret <4 x i32> %r
}
define <4 x i32> @tgt(ptr %p) {
  %r = load <4 x i32>, ptr %p, align 1
  ret <4 x i32> %r
}

; violated: more poisonous
; A relocated pointer is null if the original is.
declare void @f()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr @llvm.experimental.gc.relocate.p0(token, i32, i32)
define ptr @src(ptr %p) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr %p)]
  %r = call ptr @llvm.experimental.gc.relocate.p0(token %t, i32 0, i32 0)
  ret ptr %r
}
define ptr @tgt(ptr %p) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr %p)]
  %r = call nonnull ptr @llvm.experimental.gc.relocate.p0(token %t, i32 0, i32 0)
  ret ptr %r
}

; inconclusive: may overlap
; An optimiser may mark the arguments of strcpy noalias, so the source does not run on ones that overlap.
declare ptr @strcpy(ptr, ptr)
define void @src(ptr %p) {
  %r = call ptr @strcpy(ptr %p, ptr %p)
  ret void
}
define void @tgt(ptr %p) {
  %r = call ptr @strcpy(ptr noalias %p, ptr noalias %p)
  ret void
}

; holds
; A tail call cannot see its caller's stack, even through a variable.
@g = global ptr null
declare void @f()
define void @src() {
  %p = alloca i8
  store i8 1, ptr %p
  store ptr %p, ptr @g
  tail call void @f()
  ret void
}
define void @tgt() {
  %p = alloca i8
  store ptr %p, ptr @g
  tail call void @f()
  ret void
}

; holds
; What is said to be returned may come back as another type.
declare <1 x i16> @f(<2 x i8> returned)
define <1 x i16> @src(<2 x i8> %x) {
  %r = call <1 x i16> @f(<2 x i8> %x)
  ret <1 x i16> %r
}
define <1 x i16> @tgt(<2 x i8> %x) {
  %unused = call <1 x i16> @f(<2 x i8> %x)
  %r = bitcast <2 x i8> %x to <1 x i16>
  ret <1 x i16> %r
}

; inconclusive: allocator
; An allocation may be added or dropped, so an observer cannot play an allocator.
declare ptr @allocate() allockind("alloc")
define void @src() {
  ret void
}
define void @tgt() {
  %p = call ptr @allocate()
  ret void
}
