; fires: codegen/fuse-compare
; not x86_64: set
define i32 @branch(i32 %x, i32 %y) {
  %c = icmp ugt i32 %x, %y
  br i1 %c, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 %y
}

; fires: codegen/split-branch
define i32 @both(i32 %x, double %y) {
entry:
  %a = icmp slt i32 %x, 7
  %b = fcmp oeq double %y, 0.0
  %c = select i1 %a, i1 %b, i1 false
  br i1 %c, label %yes, label %join
yes:
  br label %join
join:
  %r = phi i32 [ 1, %yes ], [ 2, %entry ]
  ret i32 %r
}

; has x86_64: cmov
define i64 @conditional_move(i32 %x, i64 %a, i64 %b) {
  %m = and i32 %x, 8
  %c = icmp eq i32 %m, 0
  %r = select i1 %c, i64 %a, i64 %b
  ret i64 %r
}

; has x86_64: minsd
define double @smaller(double %x, double %y) {
  %c = fcmp ogt double %x, %y
  %r = select i1 %c, double %y, double %x
  ret double %r
}

; holds: x86_64/float-min-max
define double @smaller_or_equal(double %x, double %y) {
  %c = fcmp ole double %x, %y
  %r = select i1 %c, double %x, double %y
  ret double %r
}

define float @unordered(double %x, double %y, float %a, float %b) {
  %c = fcmp une double %x, %y
  %r = select i1 %c, float %a, float %b
  ret float %r
}

; fires x86_64: x86_64/byte-multiply
define { i8, i1 } @signed_bytes(i8 %x, i8 %y) {
  %r = call { i8, i1 } @llvm.smul.with.overflow.i8(i8 %x, i8 %y)
  ret { i8, i1 } %r
}

; holds: x86_64/byte-multiply
define { i8, i1 } @unsigned_bytes(i8 %x, i8 %y) {
  %r = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %x, i8 %y)
  ret { i8, i1 } %r
}
