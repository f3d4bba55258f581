; passes: early-cse

declare void @opaque()
declare i8 @reads() memory(read)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; fires: twin
; fires: simplify
; fires: dead
; has: %a = add nuw i8
; not: %b
define i8 @twins_share_flags(i8 %x, i8 %y) {
  %unused = mul i8 %x, 3
  %a = add nuw nsw i8 %x, %y
  %b = add nuw i8 %y, %x
  %c = add i8 %b, 0
  %r = mul i8 %a, %c
  ret i8 %r
}

; unchanged
define i8 @twin_does_not_dominate(i1 %c, i8 %x) {
  br i1 %c, label %left, label %right
left:
  %a = mul i8 %x, %x
  ret i8 %a
right:
  %b = mul i8 %x, %x
  ret i8 %b
}

; fires: load
; not: load
define i8 @part_of_a_store(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %after = getelementptr i8, ptr %p, i64 4
  store i8 0, ptr %after
  %second = getelementptr i8, ptr %p, i64 1
  %r = load i8, ptr %second
  ret i8 %r
}

; has: extractelement
; not: bitcast
define i8 @one_lane_may_be_poison(ptr %p, <2 x i8> %v) {
  store <2 x i8> %v, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}

; unchanged
define i16 @wider_load_may_be_poison(ptr %p) {
  %wide = load i16, ptr %p
  %narrow = load i8, ptr %p
  %extended = zext i8 %narrow to i16
  %frozen = freeze i16 %wide
  %r = add i16 %frozen, %extended
  ret i16 %r
}

; not: load
define i16 @after_memset(ptr %p, i8 %x) {
  call void @llvm.memset.p0.i64(ptr %p, i8 %x, i64 4, i1 false)
  %r = load i16, ptr %p, align 1
  ret i16 %r
}

; unchanged
define i8 @store_may_alias(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}

; has: ret i8 1
define i8 @noalias_and_private_memory(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  call void @opaque()
  %r = load i8, ptr %p
  ret i8 %r
}

; unchanged
define i8 @escaped_alloca(ptr %q) {
  %slot = alloca i8
  store ptr %slot, ptr %q
  store i8 1, ptr %slot
  call void @opaque()
  %r = load i8, ptr %slot
  ret i8 %r
}

; has: ret i32 1
define i32 @fields_of_different_elements(ptr %p, i64 %i, i64 %j) {
  %first = getelementptr { i32, i32 }, ptr %p, i64 %i, i32 0
  %second = getelementptr { i32, i32 }, ptr %p, i64 %j, i32 1
  store i32 1, ptr %first
  store i32 2, ptr %second
  %r = load i32, ptr %first
  ret i32 %r
}

; The narrow sum wraps, so the two addresses are not one byte apart.
; unchanged
define i8 @index_may_wrap(ptr %p, i8 %i) {
  %j = add i8 %i, 1
  %at.j = getelementptr i8, ptr %p, i8 %j
  %at.i = getelementptr i8, ptr %p, i8 %i
  %next = getelementptr i8, ptr %at.i, i64 1
  store i8 1, ptr %at.j
  %r = load i8, ptr %next
  ret i8 %r
}

; not: %b
; has: %c = call
define i8 @calls_that_read(ptr %p) {
  %a = call i8 @reads()
  %b = call i8 @reads()
  store i8 %b, ptr %p
  %c = call i8 @reads()
  ret i8 %c
}

; has: ret i32 1
define i32 @types_and_fields_differ(ptr %p, ptr %q, ptr %r) {
  store i32 1, ptr %p, !tbaa !5
  store float 2.0, ptr %q, !tbaa !{!3, !3, i64 0}
  store i32 3, ptr %r, !tbaa !{!4, !2, i64 4}
  %x = load i32, ptr %p, !tbaa !5
  ret i32 %x
}

; unchanged
define i32 @a_field_is_also_an_int(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store i32 3, ptr %q, !tbaa !{!2, !2, i64 0}
  %x = load i32, ptr %p, !tbaa !5
  ret i32 %x
}

; unchanged
define i32 @bytes_alias_everything(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store i8 3, ptr %q, !tbaa !{!1, !1, i64 0}
  %x = load i32, ptr %p, !tbaa !5
  ret i32 %x
}

!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!5 = !{!4, !2, i64 0}
