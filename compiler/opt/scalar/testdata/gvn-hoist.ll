; passes: gvn-hoist

declare void @opaque()
declare void @use(ptr)
declare i8 @reads(ptr) memory(read) nounwind willreturn
declare i8 @together(i8) convergent memory(none) nounwind willreturn

; fires: scalar
; plant: hoist-flags
; has: add nuw i8
; then: br i1
; not: , !dbg
define i8 @scalars(i1 %c, i8 %x, i8 %y) !dbg !1 {
  br i1 %c, label %left, label %right
left:
  %a = add nuw nsw i8 %x, %y, !dbg !4
  ret i8 %a
right:
  %b = add nuw i8 %y, %x, !dbg !4
  ret i8 %b
}

; unchanged
define i8 @missing_on_one_path(i8 %n, i8 %x, i8 %y) {
  switch i8 %n, label %left [ i8 1, label %right
                              i8 2, label %out ]
left:
  %a = udiv i8 %x, %y
  ret i8 %a
right:
  %b = udiv i8 %x, %y
  ret i8 %b
out:
  ret i8 0
}

; unchanged
define i8 @division_after_a_call(i1 %c, i8 %x, i8 %y) {
  br i1 %c, label %left, label %right
left:
  %a = udiv i8 %x, %y
  ret i8 %a
right:
  call void @opaque()
  %b = udiv i8 %x, %y
  ret i8 %b
}

; fires: load
; plant: hoist-align
; has: getelementptr i8, ptr %p, i64 4
; then: align 1
; then: br i1
; not: !range
; not: inbounds
define i32 @loads_with_their_addresses(i1 %c, ptr %p) {
  br i1 %c, label %left, label %right
left:
  %pa = getelementptr inbounds i8, ptr %p, i64 4
  %a = load i32, ptr %pa, align 4, !range !0
  ret i32 %a
right:
  %pb = getelementptr i8, ptr %p, i64 4
  %b = load i32, ptr %pb, align 1
  ret i32 %b
}

; unchanged
; plant: hoist-over-store
define i8 @load_after_a_store_that_aliases(i1 %c, ptr %p, ptr %q) {
  br i1 %c, label %left, label %right
left:
  %a = load i8, ptr %p
  ret i8 %a
right:
  store i8 9, ptr %q
  %b = load i8, ptr %p
  ret i8 %b
}

; fires: load
define i8 @load_after_a_store_elsewhere(i1 %c, ptr %p) {
  br i1 %c, label %left, label %right
left:
  %a = load i8, ptr %p
  ret i8 %a
right:
  %q = getelementptr i8, ptr %p, i64 1
  store i8 9, ptr %q
  %b = load i8, ptr %p
  ret i8 %b
}

; fires: store
; fires: call
; has: store i16 5, ptr %p, align 1
; then: @reads
; then: br i1
define i8 @store_then_call(i1 %c, ptr %p) {
  br i1 %c, label %left, label %right
left:
  store i16 5, ptr %p, align 2
  %a = call i8 @reads(ptr %p)
  ret i8 %a
right:
  store i16 5, ptr %p, align 1
  %b = call i8 @reads(ptr %p)
  ret i8 %b
}

; unchanged
define i8 @store_after_a_load(i1 %c, ptr %p, ptr %q) {
  br i1 %c, label %left, label %right
left:
  store i8 5, ptr %p
  ret i8 0
right:
  %b = load i8, ptr %q
  store i8 5, ptr %p
  ret i8 %b
}

; unchanged
define void @one_path_runs_both_calls(i1 %c) {
  br i1 %c, label %first, label %second
first:
  call void @opaque()
  br label %second
second:
  call void @opaque()
  ret void
}

; fires: alloca
; has: alloca i32, align 16
; then: br i1
define void @allocas(i1 %c) {
  br i1 %c, label %left, label %right
left:
  %a = alloca i32, align 4
  call void @use(ptr %a)
  ret void
right:
  %b = alloca i32, align 16
  call void @use(ptr %b)
  ret void
}

; unchanged
define i8 @volatile_and_convergent(i1 %c, ptr %p) convergent {
  br i1 %c, label %left, label %right
left:
  %a = call i8 @together(i8 1)
  store volatile i8 1, ptr %p
  ret i8 %a
right:
  %b = call i8 @together(i8 1)
  store volatile i8 1, ptr %p
  ret i8 %b
}

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!5}
!0 = !{i32 0, i32 4}
!1 = distinct !DISubprogram(name: "f", unit: !2, spFlags: DISPFlagDefinition)
!2 = distinct !DICompileUnit(language: DW_LANG_C, file: !3)
!3 = !DIFile(filename: "f.c", directory: "/")
!4 = !DILocation(line: 3, scope: !1)
!5 = !{i32 2, !"Debug Info Version", i32 3}
