; violated: value mismatch
; Arguments may alias.
define i8 @src(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; holds
; Unless one is noalias.
define i8 @src(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; holds
; Or their types say that they do not.
!0 = !{!"root"}
!1 = !{!"a", !0}
!2 = !{!"b", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
define i8 @src(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !3
  store i8 2, ptr %q, !tbaa !4
  %r = load i8, ptr %p, !tbaa !3
  ret i8 %r
}
define i8 @tgt(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; violated: value mismatch
; A field may alias a plain access of its type.
!0 = !{!"root"}
!1 = !{!"byte", !0, i64 0}
!2 = !{!"pair", !1, i64 0, !1, i64 1}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !1, i64 1}
define i8 @src(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !3
  store i8 2, ptr %q, !tbaa !4
  %r = load i8, ptr %p, !tbaa !3
  ret i8 %r
}
define i8 @tgt(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; violated: value mismatch
; A visible variable need not hold its initialiser.
@g = global i8 3
define i8 @src() {
  %r = load i8, ptr @g
  ret i8 %r
}
define i8 @tgt() {
  ret i8 3
}

; violated: memory mismatch: @g+0
; It is observed.
@g = global i8 3
define void @src() {
  store i8 4, ptr @g
  ret void
}
define void @tgt() {
  ret void
}

; holds
; An internal one is not.
@g = internal global i8 3
define void @src() {
  store i8 4, ptr @g
  ret void
}
define void @tgt() {
  ret void
}

; violated: misaligned
; An object is no better aligned than it says.
define void @src() {
  %p = alloca i64, align 4
  store i64 0, ptr %p, align 4
  ret void
}
define void @tgt() {
  %p = alloca i64, align 4
  store i64 0, ptr %p, align 8
  ret void
}

; violated: read-only
; Storing what was just loaded is still a store.
define void @src(ptr %p) {
  %v = load i8, ptr %p
  ret void
}
define void @tgt(ptr %p) {
  %v = load i8, ptr %p
  store i8 %v, ptr %p
  ret void
}

; violated: more poisonous
; inbounds is a claim.
define ptr @src(ptr %p, i64 %i) {
  %r = getelementptr i8, ptr %p, i64 %i
  ret ptr %r
}
define ptr @tgt(ptr %p, i64 %i) {
  %r = getelementptr inbounds i8, ptr %p, i64 %i
  ret ptr %r
}

; holds
; The distance within one object is known.
define i64 @src() {
  %p = alloca [4 x i32]
  %q = getelementptr i32, ptr %p, i64 3
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %r = sub i64 %b, %a
  ret i64 %r
}
define i64 @tgt() {
  ret i64 12
}

; holds
; The order of two objects is not.
define i1 @src() {
  %p = alloca i8
  %q = alloca i8
  %r = icmp ult ptr %p, %q
  ret i1 %r
}
define i1 @tgt() {
  ret i1 false
}

; violated: memory mismatch
; What a result points at is observed.
declare ptr @malloc(i64)
define ptr @src() {
  %p = call ptr @malloc(i64 1)
  store i8 1, ptr %p
  ret ptr %p
}
define ptr @tgt() {
  %p = call ptr @malloc(i64 1)
  store i8 2, ptr %p
  ret ptr %p
}

; holds
; Big-endian, with 32-bit pointers.
target datalayout = "E-p:32:32"
define i8 @src(ptr %p) {
  store i32 258, ptr %p
  %q = getelementptr i8, ptr %p, i32 3
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt(ptr %p) {
  store i32 258, ptr %p
  ret i8 2
}

; violated: volatile accesses
; A volatile load stays.
define void @src(ptr %p) {
  %v = load volatile i8, ptr %p
  ret void
}
define void @tgt(ptr %p) {
  ret void
}

; holds
; A masked load touches only the lanes that are on.
define i8 @src(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt(ptr %p) {
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> <i1 true, i1 false>, <2 x i8> poison)
  %r = extractelement <2 x i8> %v, i8 0
  ret i8 %r
}

; violated: breaks a memory attribute
; Inferred attributes are claims: memory,
@g = global i8 0
define void @src() {
  store i8 1, ptr @g
  ret void
}
define void @tgt() memory(argmem: readwrite) {
  store i8 1, ptr @g
  ret void
}

; violated: not to be captured
; captures,
define void @src(ptr %p, ptr %q) {
  store ptr %p, ptr %q
  ret void
}
define void @tgt(ptr captures(none) %p, ptr %q) {
  store ptr %p, ptr %q
  ret void
}

; violated: more undefined
; initializes,
define void @src(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt(ptr initializes((0, 2)) %p) {
  store i8 1, ptr %p
  ret void
}

; violated: said to be returned
; and returned.
define i8 @src(i8 %x) {
  ret i8 0
}
define i8 @tgt(i8 returned %x) {
  ret i8 0
}

; holds
; These claims are true.
define ptr @src(ptr %p) {
  store i8 1, ptr %p
  ret ptr %p
}
define ptr @tgt(ptr returned writeonly captures(ret: address, provenance) initializes((0, 1)) %p) memory(argmem: write) {
  store i8 1, ptr %p
  ret ptr %p
}

; holds
; Narrow pointers get objects that fit.
target datalayout = "p:16:16"
define i1 @src(ptr %p, i16 %i, i16 %j) {
  %a = getelementptr inbounds i32, ptr %p, i16 %i
  %b = getelementptr inbounds i32, ptr %p, i16 %j
  %r = icmp ult ptr %a, %b
  ret i1 %r
}
define i1 @tgt(ptr %p, i16 %i, i16 %j) {
  %r = icmp slt i16 %i, %j
  ret i1 %r
}

; holds
; The lanes of a vector lie side by side, however their type is aligned.
target datalayout = "f16:32"
define ptr @src(ptr %p) {
  %r = getelementptr <2 x half>, ptr %p, i64 0, i64 1
  ret ptr %r
}
define ptr @tgt(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 2
  ret ptr %r
}

; inconclusive
; Bits above a vector of less than a byte mean that no store of that type wrote it, so the load may give anything.
define <2 x i1> @src() {
  %p = alloca i8
  store i8 -4, ptr %p
  %r = load <2 x i1>, ptr %p
  ret <2 x i1> %r
}
define <2 x i1> @tgt() {
  ret <2 x i1> splat (i1 true)
}
