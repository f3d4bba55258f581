; passes: memcpyopt

; fires: copy-of-copy
; fires: memmove-to-memcpy
; has: ptr align 1 %to, ptr align 1 %from
define void @copy_of_copy(ptr noalias %to, ptr %from) {
  %buffer = alloca [4 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %buffer, ptr %from, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %buffer, i64 4, i1 false)
  ret void
}

; has: @llvm.memmove
define void @the_ends_may_overlap(ptr %to, ptr %from) {
  %buffer = alloca [4 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %buffer, ptr %from, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %buffer, i64 4, i1 false)
  ret void
}

; unchanged
define void @the_origin_changes(ptr %to, ptr %from) {
  %buffer = alloca [4 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %buffer, ptr %from, i64 4, i1 false)
  store i8 0, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %buffer, i64 4, i1 false)
  ret void
}

; fires: copy-of-memset
; fires: no-op
; not: memcpy
define void @copy_of_memset(ptr %to, i8 %x) {
  %buffer = alloca [4 x i8]
  call void @llvm.memset.p0.i64(ptr %buffer, i8 %x, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %buffer, i64 3, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %to, i64 3, i1 false)
  ret void
}
