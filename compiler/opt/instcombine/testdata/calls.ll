; passes: instcombine

@blanks = constant [4 x i8] c"\09\0A \00"
@spread = constant [3 x i8] c" z\00"

; fires: memchr-bit-test
; has: icmp ult i8
; not: @memchr
; plant: memchr-no-range-check
define i1 @memchr_in_set(i32 noundef %c) {
  %p = call ptr @memchr(ptr @blanks, i32 %c, i64 3)
  %r = icmp ne ptr %p, null
  ret i1 %r
}

; fires: memchr-bit-test
; has: freeze
define i1 @strchr_finds_the_terminator(i32 %c) {
  %p = call ptr @strchr(ptr @blanks, i32 %c)
  %r = icmp eq ptr %p, null
  ret i1 %r
}

; unchanged
define i1 @set_fits_no_register(i32 %c) {
  %p = call ptr @memchr(ptr @spread, i32 %c, i64 2)
  %r = icmp ne ptr %p, null
  ret i1 %r
}

; unchanged
define ptr @place_is_needed(i32 %c) {
  %p = call ptr @memchr(ptr @blanks, i32 %c, i64 3)
  ret ptr %p
}

; has: ret i64 3
define i64 @length() {
  %r = call i64 @strlen(ptr @blanks)
  ret i64 %r
}

; fires: vperm2
; has: shufflevector <4 x double> %a, <4 x double> %b, <4 x i32> <i32 2, i32 3, i32 4, i32 5>
define <4 x double> @permute(<4 x double> %a, <4 x double> %b) {
  %r = call <4 x double> @llvm.x86.avx.vperm2f128.pd.256(<4 x double> %a, <4 x double> %b, i8 33)
  ret <4 x double> %r
}

; fires: vperm2
; has: zeroinitializer
; plant: vperm2-zero-bit
define <4 x i64> @permute_with_zero_half(<4 x i64> %a, <4 x i64> %b) {
  %r = call <4 x i64> @llvm.x86.avx2.vperm2i128(<4 x i64> %a, <4 x i64> %b, i8 -125)
  ret <4 x i64> %r
}

; unchanged
define <4 x i64> @permute_by_variable(<4 x i64> %a, <4 x i64> %b, i8 %control) {
  %r = call <4 x i64> @llvm.x86.avx2.vperm2i128(<4 x i64> %a, <4 x i64> %b, i8 %control)
  ret <4 x i64> %r
}

; fires: lvx
; fires: stvx
; not: altivec
define void @aligned_altivec(ptr align 16 %p) {
  %v = call <4 x i32> @llvm.ppc.altivec.lvx(ptr %p)
  %next = getelementptr i8, ptr %p, i64 16
  call void @llvm.ppc.altivec.stvx(<4 x i32> %v, ptr %next)
  ret void
}

; unchanged
; plant: lvx-unaligned
define <4 x i32> @unaligned_altivec(ptr align 16 %p) {
  %inside = getelementptr i8, ptr %p, i64 8
  %v = call <4 x i32> @llvm.ppc.altivec.lvx(ptr %inside)
  ret <4 x i32> %v
}

; fires: relocate-attributes
; has: nonnull
; has: dereferenceable(8) ptr addrspace(1) @llvm.experimental.gc.relocate
define ptr addrspace(1) @relocate(ptr addrspace(1) nonnull dereferenceable(8) %p) gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @opaque, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p) ]
  %r = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  ret ptr addrspace(1) %r
}

; unchanged
define ptr addrspace(1) @relocate_derived(ptr addrspace(1) nonnull %base, ptr addrspace(1) %p) gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @opaque, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %base, ptr addrspace(1) %p) ]
  %r = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 1)
  ret ptr addrspace(1) %r
}

declare void @opaque()
declare ptr @memchr(ptr, i32, i64)
declare ptr @strchr(ptr, i32)
declare i64 @strlen(ptr)
declare <4 x double> @llvm.x86.avx.vperm2f128.pd.256(<4 x double>, <4 x double>, i8)
declare <4 x i64> @llvm.x86.avx2.vperm2i128(<4 x i64>, <4 x i64>, i8)
declare <4 x i32> @llvm.ppc.altivec.lvx(ptr)
declare void @llvm.ppc.altivec.stvx(<4 x i32>, ptr)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
