; targets: ppc64le ppc64

; An or of one register into itself would change the thread's priority.
; not: mr r3,r3
define i64 @or_with_itself(i64 %x) {
  %r = or i64 %x, %x
  ret i64 %r
}
