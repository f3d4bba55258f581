; passes: sroa
target datalayout = "E-i64:64"

; fires: split
; not: alloca
define i32 @bytes_in_big_endian_order(i32 %x, i8 %y) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %second = getelementptr i8, ptr %slot, i64 1
  store i8 %y, ptr %second
  %r = load i32, ptr %slot
  ret i32 %r
}

; not: alloca
; not: bitcast
define <2 x i16> @lanes_stay_apart(<2 x i16> %v, i16 %x) {
  %slot = alloca <2 x i16>
  store <2 x i16> %v, ptr %slot
  store i16 %x, ptr %slot
  %r = load <2 x i16>, ptr %slot
  ret <2 x i16> %r
}

; not: alloca
define i32 @chain_of_copies(ptr %p) {
  %last = alloca { i8, ptr, i32 }
  %first = alloca { i8, ptr, i32 }
  call void @llvm.memset.p0.i64(ptr %first, i8 0, i64 24, i1 false)
  %field = getelementptr { i8, ptr, i32 }, ptr %first, i32 0, i32 1
  store ptr %p, ptr %field
  call void @llvm.memcpy.p0.p0.i64(ptr %last, ptr %first, i64 24, i1 false)
  %whole = load { i8, ptr, i32 }, ptr %last
  %pointer = extractvalue { i8, ptr, i32 } %whole, 1
  %r = extractvalue { i8, ptr, i32 } %whole, 2
  store i8 1, ptr %pointer
  ret i32 %r
}

; Only memory can carry the second half, whose bytes may be partly poison.
; has: alloca
; then: i64 4, i1 false
; then: store i32 %x
define void @copied_in_and_out(ptr noalias %to, ptr %from, i32 %x) {
  %slot = alloca [2 x i32]
  %second = getelementptr i8, ptr %slot, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %from, i64 4, i1 false)
  store i32 %x, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 8, i1 false)
  ret void
}

; unchanged
define i64 @pointer_read_as_integer(ptr %p) {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %r = load i64, ptr %slot
  ret i64 %r
}

; unchanged
define i8 @variable_index(i1 %i) {
  %slot = alloca [2 x i8]
  store i16 258, ptr %slot, align 1
  %index = zext i1 %i to i64
  %element = getelementptr i8, ptr %slot, i64 %index
  %r = load i8, ptr %element
  ret i8 %r
}

; not: alloca
define void @overwritten_between_the_copies(ptr %p) {
  %slot = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %p, i64 4, i1 false)
  %x = load i32, ptr %slot
  %y = add i32 %x, 1
  store i32 %y, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %slot, i64 4, i1 false)
  ret void
}

; fires: widen
; has: phi i16
; not: phi i8
define i16 @narrow_loads_of_wide_stores(i16 %x, i8 %y, i8 %z, i1 %c) {
  %slot = alloca i16
  %second = getelementptr i8, ptr %slot, i64 1
  store i16 %x, ptr %slot
  br i1 %c, label %then, label %join
then:
  store i16 258, ptr %slot
  br label %join
join:
  %byte = load i8, ptr %second
  %r = zext i8 %byte to i16
  ret i16 %r
}

; fires: widen
; has: phi i16
; not: phi i8
define i16 @row_of_narrow_stores(i16 %x, i8 %y, i8 %z, i1 %c) {
  %slot = alloca i16
  %second = getelementptr i8, ptr %slot, i64 1
  store i16 %x, ptr %slot
  br i1 %c, label %then, label %join
then:
  store i8 %y, ptr %second
  store i8 %z, ptr %slot
  br label %join
join:
  %r = load i16, ptr %slot
  ret i16 %r
}

; has: phi i8
define i16 @row_with_a_gap(i16 %x, i8 %y, i8 %z, i1 %c) {
  %slot = alloca i16
  %second = getelementptr i8, ptr %slot, i64 1
  store i16 %x, ptr %slot
  br i1 %c, label %then, label %join
then:
  store i8 %y, ptr %second
  br label %join
join:
  %r = load i16, ptr %slot
  ret i16 %r
}

; The poison of %y must not reach the result.
; not: zext i8 %y
define i16 @row_with_a_new_lifetime(i16 %x, i8 %y, i8 %z, i1 %c) {
  %slot = alloca i16
  %second = getelementptr i8, ptr %slot, i64 1
  store i16 %x, ptr %slot
  br i1 %c, label %then, label %join
then:
  store i8 %y, ptr %second
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i8 %z, ptr %slot
  br label %join
join:
  %r = load i16, ptr %slot
  ret i16 %r
}

; has: phi i8
define i16 @row_and_a_narrow_load(i16 %x, i8 %y, i8 %z, i1 %c) {
  %slot = alloca i16
  %second = getelementptr i8, ptr %slot, i64 1
  store i16 %x, ptr %slot
  br i1 %c, label %then, label %join
then:
  store i8 %y, ptr %second
  store i8 %z, ptr %slot
  br label %join
join:
  %byte = load i8, ptr %second
  %r = zext i8 %byte to i16
  ret i16 %r
}
