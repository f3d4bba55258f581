; passes: instcombine

@one = global [1 x i32] [i32 7]
@two = global [2 x i32] [i32 7, i32 8]
@table = constant { i8, [2 x i16] } { i8 1, [2 x i16] [i16 258, i16 772] }

; fires: load-unpack
; fires: store-unpack
; has: load i32, ptr %from, align 8
; has: load float, ptr
; not: <{
define void @aggregate_copy(ptr %to, ptr %from) {
  %v = load [2 x <{ i32, float }>], ptr %from, align 8
  store [2 x <{ i32, float }>] %v, ptr %to, align 4
  ret void
}

; unchanged
define void @padding_is_written_too(ptr %p, { i8, i32 } %v) {
  store { i8, i32 } %v, ptr %p, align 4
  ret void
}

; unchanged
define { i32, i32 } @volatile_aggregate(ptr %p) {
  %v = load volatile { i32, i32 }, ptr %p, align 4
  ret { i32, i32 } %v
}

; fires: alloca-count
; not: i64 1
define void @scalar_alloca() {
  %p = alloca i32, i64 1, align 4
  call void @observe(ptr %p)
  ret void
}

; unchanged
; has: alloca i32, i64 2
define void @array_alloca() {
  %p = alloca i32, i64 2, align 4
  call void @observe(ptr %p)
  ret void
}

; fires: load-retype
; has: load i64, ptr %p, align 8, !range
; not: nonnull
define i64 @nonnull_becomes_range(ptr %p) {
  %v = load ptr, ptr %p, align 8, !nonnull !0
  %r = ptrtoint ptr %v to i64
  ret i64 %r
}

; fires: load-retype
; has: load ptr, ptr %p, align 8, !nonnull
; not: !range
define i1 @range_becomes_nonnull(ptr %p, ptr %q) {
  %v = load i64, ptr %p, align 8, !range !1
  %address = inttoptr i64 %v to ptr
  %r = icmp eq ptr %address, %q
  ret i1 %r
}

; has: load double
; not: !range
; plant: retype-keeps-metadata
define double @float_has_no_range(ptr %p) {
  %v = load i64, ptr %p, align 8, !range !1
  %r = bitcast i64 %v to double
  ret double %r
}

; unchanged
define i8 @pointer_needs_its_provenance(ptr %p) {
  %v = load i64, ptr %p, align 8
  %address = inttoptr i64 %v to ptr
  %r = load i8, ptr %address, align 1
  ret i8 %r
}

; fires: gep-one-element
; has: load i32, ptr @one
; has: getelementptr inbounds i32, ptr @one, i64 %i
define i32 @one_element(i64 %i) {
  %p = getelementptr inbounds [1 x i32], ptr @one, i64 0, i64 %i
  call void @observe(ptr %p)
  %r = load i32, ptr %p, align 4
  ret i32 %r
}

; unchanged
; plant: gep-two-elements
define i32 @two_elements(i64 %i) {
  %p = getelementptr inbounds i32, ptr @two, i64 %i
  %r = load i32, ptr %p, align 4
  ret i32 %r
}

; unchanged
define i32 @back_from_the_end(i64 %i) {
  %end = getelementptr inbounds i32, ptr @one, i64 %i
  %p = getelementptr inbounds i8, ptr %end, i64 -4
  %r = load i32, ptr %p, align 4
  ret i32 %r
}

; fires: icmp-ptrtoint
; has: icmp ult ptr %p, %q
define i1 @compare_addresses(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %r = icmp ult i64 %a, %b
  ret i1 %r
}

; unchanged
define i1 @two_address_spaces(ptr %p, ptr addrspace(1) %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr addrspace(1) %q to i64
  %r = icmp eq i64 %a, %b
  ret i1 %r
}

; fires: gep-peel-constant
; has: sext i32 %i
; has: i64 8
define ptr @neighbour(ptr %p, i32 %i) {
  %next = add nsw i32 %i, 2
  %r = getelementptr inbounds { i32, [4 x i32] }, ptr %p, i32 0, i32 1, i32 %next
  ret ptr %r
}

; fires: load-forward
; has: ret i32 %x
define i32 @forward(ptr %p, i32 %x) {
  %next = getelementptr i8, ptr %p, i64 4
  store i32 %x, ptr %p, align 4
  store i32 0, ptr %next, align 4
  %r = load i32, ptr %p, align 4
  ret i32 %r
}

; unchanged
define i32 @store_may_overlap(ptr %p, i32 %x) {
  %next = getelementptr i8, ptr %p, i64 3
  store i32 %x, ptr %p, align 1
  store i32 0, ptr %next, align 1
  %r = load i32, ptr %p, align 1
  ret i32 %r
}

; has: ret i16 1025
define i16 @across_two_constants() {
  %p = getelementptr i8, ptr @table, i64 3
  %r = load i16, ptr %p, align 1
  ret i16 %r
}

; fires: memory-transfer-store
; has: store i32 16843009, ptr %p, align 2
define void @small_memset(ptr %p) {
  call void @llvm.memset.p0.i64(ptr align 2 %p, i8 1, i64 4, i1 false)
  ret void
}

; unchanged
define void @copy_keeps_poison_bytes_apart(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}

declare void @observe(ptr)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

!0 = !{}
!1 = !{i64 8, i64 4096}
