; passes: simplifycfg

declare void @a()
declare void @quiet() nounwind
declare void @stop() noreturn
declare i32 @personality(...)

; fires: known-branch
; fires: merge-blocks
; not: br
define i8 @constant_branch() {
  br i1 true, label %yes, label %no
yes:
  br label %join
no:
  br label %join
join:
  %x = phi i8 [ 1, %yes ], [ 2, %no ]
  ret i8 %x
}

; not: ret i8 2
define i8 @implied_branch(i8 %n) {
  %tiny = icmp ult i8 %n, 4
  br i1 %tiny, label %next, label %out
next:
  %small = icmp ult i8 %n, 9
  br i1 %small, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 2
out:
  ret i8 3
}

; fires: branch-to-select
; has: add nsw
; then: select i1 %c
; not: !noundef
define i8 @diamond(i1 %c, i8 %n) {
  %slot = alloca i8
  br i1 %c, label %yes, label %no
yes:
  %sum = add nsw i8 %n, 1
  br label %join
no:
  %kept = load i8, ptr %slot, !noundef !{}
  br label %join
join:
  %x = phi i8 [ %sum, %yes ], [ %kept, %no ]
  ret i8 %x
}

; unchanged
define i8 @arms_that_can_trap(i1 %c, i8 %n, ptr %p) {
  br i1 %c, label %yes, label %no
yes:
  %quotient = udiv i8 1, %n
  br label %join
no:
  %loaded = load i8, ptr %p
  br label %join
join:
  %x = phi i8 [ %quotient, %yes ], [ %loaded, %no ]
  ret i8 %x
}

; fires: common-destination
; has: select i1
; not: and i1
define i8 @two_conditions(i1 %c, i8 %n) {
  br i1 %c, label %out, label %next
next:
  %small = icmp ult i8 %n, 9
  br i1 %small, label %yes, label %out
yes:
  ret i8 1
out:
  ret i8 2
}

; fires: empty-block
; fires: default-case
; fires: switch-to-branch
; has: icmp ule i8
define void @switch_on_a_range(i8 %n) {
  switch i8 %n, label %out [ i8 -1, label %hit
                             i8 0, label %hop
                             i8 1, label %hit
                             i8 9, label %out ]
hop:
  br label %hit
hit:
  call void @a()
  ret void
out:
  ret void
}

; unchanged
define i8 @switch_with_a_gap(i8 %n) {
  switch i8 %n, label %out [ i8 1, label %hit
                             i8 3, label %hit ]
hit:
  ret i8 1
out:
  ret i8 2
}

; fires: cut-at-ub
; fires: edge-to-unreachable
; not: br
define void @path_to_ub(i1 %c, ptr %p) {
  br i1 %c, label %bad, label %good
bad:
  store i8 1, ptr %p
  store i8 1, ptr null
  ret void
good:
  ret void
}

; has: call void @a()
; then: call void @stop()
; then: unreachable
define void @call_may_not_return() {
  call void @a()
  call void @stop()
  ret void
}

; fires: invoke-to-call
; not: landingpad
define void @invoke_that_cannot_unwind() personality ptr @personality {
  invoke void @quiet() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

; unchanged
define void @endless_loop() {
  br label %spin
spin:
  br label %spin
}

; unchanged
define i8 @phi_in_entry() {
  %none = phi i8
  ret i8 %none
}
