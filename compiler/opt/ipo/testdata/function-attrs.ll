; passes: function-attrs

@kept = global ptr null

; fires: memory
; fires: control
; fires: parameter
; has: captures(none) readonly %p
; module-has: memory(argmem: read) nounwind willreturn
define i8 @reads_its_argument(ptr %p) {
  %slot = alloca i8
  store i8 1, ptr %slot
  %r = load i8, ptr %p
  ret i8 %r
}

; not: captures
; module-not: willreturn
define void @captures_and_loops(ptr %p, i1 %c) {
  store ptr %p, ptr @kept
  br label %spin
spin:
  br i1 %c, label %spin, label %out
out:
  ret void
}

; unchanged
define linkonce_odr i8 @another_copy_may_be_linked(ptr %p) {
  ret i8 0
}
