; passes: correlated-propagation

; fires: replace
; fires: unsigned
; fires: flags
; has: add nuw nsw i8
; then: udiv i8
; then: zext nneg
; not: select
define i16 @under_a_bound(i8 %x) {
  %small = icmp ult i8 %x, 10
  br i1 %small, label %yes, label %no
yes:
  %sum = add i8 %x, 100
  %quotient = sdiv i8 %sum, 3
  %large = icmp sgt i8 %quotient, 50
  %chosen = select i1 %large, i8 0, i8 %quotient
  %r = sext i8 %chosen to i16
  ret i16 %r
no:
  ret i16 0
}

; unchanged
define i8 @after_the_paths_join(i8 %x) {
  %small = icmp ult i8 %x, 10
  br i1 %small, label %yes, label %join
yes:
  br label %join
join:
  %r = sdiv i8 %x, 3
  ret i8 %r
}

; The arm need not be the undef that the condition saw.
; unchanged
define i8 @select_of_undef(i8 %x) {
  %small = icmp ult i8 %x, 10
  %clamped = select i1 %small, i8 %x, i8 0
  %r = add i8 %clamped, 1
  ret i8 %r
}

; fires: dead-case
; not: i8 9, label
define i8 @impossible_case(i8 %x) {
  %low = and i8 %x, 3
  switch i8 %low, label %no [ i8 9, label %yes
                              i8 2, label %yes ]
yes:
  ret i8 1
no:
  ret i8 0
}
