; passes: jump-threading

declare void @a()
declare void @b()
declare void @use(i32)
declare void @once() noduplicate
declare void @together() convergent
declare void @may_throw() memory(none)
declare i32 @personality(...)

; fires: thread
; has: add i32 1, %n
; then: = phi i32
define i32 @through_phi_and_repairs_ssa(i1 %c, i32 %n) {
entry:
  br i1 %c, label %known, label %join
known:
  call void @a()
  br label %join
join:
  %x = phi i32 [ 1, %known ], [ %n, %entry ]
  %sum = add i32 %x, %n
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %yes, label %no
yes:
  ret i32 0
no:
  call void @b()
  ret i32 %sum
}

; fires: thread
define i8 @by_range_through_logic(i8 %n, i1 %other) {
entry:
  %small = icmp ult i8 %n, 10
  br i1 %small, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %next = add i8 %n, 1
  %large = icmp ugt i8 %next, 20
  %both = select i1 %large, i1 %other, i1 false
  br i1 %both, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 2
}

; unchanged
define i8 @range_decides_nothing(i8 %n) {
entry:
  %small = icmp ult i8 %n, 10
  br i1 %small, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %odd = trunc i8 %n to i1
  br i1 %odd, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 2
}

; fires: thread
define i8 @switch(i1 %c, i8 %n) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %x = phi i8 [ 2, %side ], [ %n, %entry ]
  switch i8 %x, label %other [ i8 1, label %one
                               i8 2, label %two ]
one:
  ret i8 10
two:
  ret i8 20
other:
  ret i8 30
}

; fires: thread
define i8 @indirectbr(i1 %c, ptr %p) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %to = phi ptr [ blockaddress(@indirectbr, %two), %side ], [ %p, %entry ]
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i8 10
two:
  ret i8 20
}

; has: unreachable
define void @indirectbr_to_nowhere(ptr %p) {
  indirectbr ptr %p, []
}

; fires: unreachable-block
; not: %self
define void @unreachable_cycle() {
  ret void
dead:
  %self = xor i1 %self, true
  br i1 %self, label %dead, label %dead
}

; unchanged
define i8 @not_across_a_loop_header(i8 %n) {
entry:
  br label %header
header:
  %i = phi i8 [ 0, %entry ], [ %next, %body ]
  %done = icmp eq i8 %i, 5
  br i1 %done, label %exit, label %body
body:
  %next = add i8 %i, 1
  br label %header
exit:
  ret i8 %i
}

; unchanged
define void @too_costly(i1 %c, i1 %d) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %x = phi i1 [ true, %side ], [ %d, %entry ]
  call void @use(i32 1)
  call void @use(i32 2)
  br i1 %x, label %yes, label %no
yes:
  call void @b()
  ret void
no:
  ret void
}

; unchanged
define i8 @noduplicate(i1 %c, i1 %d) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %x = phi i1 [ true, %side ], [ %d, %entry ]
  call void @once()
  br i1 %x, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 2
}

; unchanged
define i8 @convergent(i1 %c, i1 %d) convergent {
entry:
  br i1 %c, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %x = phi i1 [ true, %side ], [ %d, %entry ]
  call void @together()
  br i1 %x, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 2
}

; unchanged
define i8 @optnone() noinline optnone {
  br i1 true, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 2
}

; fires: load-phi
; plant: thread-load-range
; has: %second = phi i8 [ %first, %entry ], [ 7, %side ]
; not: !range
; not: !tbaa
define i8 @partly_redundant_load(i1 %c, ptr %p) {
entry:
  %first = load i8, ptr %p, !range !0, !tbaa !1
  br i1 %c, label %side, label %join
side:
  store i8 7, ptr %p
  br label %join
join:
  %second = load i8, ptr %p
  ret i8 %second
}

; has: %first = load i8, ptr %p, align 1, !tbaa
; then: call void @a()
; then: load i8, ptr %p, align 1, !dbg
; then: phi i8 [ %first, %entry ], [ %second, %side ], !dbg
define i8 @reloads_on_one_edge(i1 %c, ptr %p) !dbg !4 {
entry:
  %first = load i8, ptr %p, !tbaa !1
  br i1 %c, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %second = load i8, ptr %p, !dbg !7, !tbaa !1
  ret i8 %second
}

; unchanged
define i8 @volatile_and_atomic_loads(i1 %c, ptr %p) {
entry:
  store i8 1, ptr %p
  br i1 %c, label %side, label %join
side:
  store i8 7, ptr %p
  br label %join
join:
  %x = load atomic i8, ptr %p acquire, align 1
  %y = load volatile i8, ptr %p
  %sum = add i8 %x, %y
  ret i8 %sum
}

; unchanged
define i8 @load_in_a_landing_pad(ptr %p) personality ptr @personality {
entry:
  store i8 1, ptr %p
  invoke void @may_throw() to label %next unwind label %pad
next:
  store i8 2, ptr %p
  invoke void @may_throw() to label %done unwind label %pad
done:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  %x = load i8, ptr %p
  ret i8 %x
}

; fires: duplicate-branch
define i8 @xor(i1 %c, i1 %d, i1 %e) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %x = phi i1 [ true, %side ], [ %d, %entry ]
  %cond = xor i1 %x, %e
  br i1 %cond, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 2
}

; unchanged
define i8 @xor_of_unknowns(i1 %c, i1 %d, i1 %e, i1 %f) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %x = phi i1 [ %f, %side ], [ %d, %entry ]
  %cond = xor i1 %x, %e
  br i1 %cond, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 2
}

; has: ret i8 2
; not: undef
define i8 @undef_takes_the_least_entered(i1 %c) {
entry:
  br i1 %c, label %test, label %shared
test:
  br i1 undef, label %shared, label %own
shared:
  ret i8 1
own:
  ret i8 2
}

; fires: unfold-select
; plant: thread-select-arms
; has: freeze i1 %d
; not: select
define i8 @unfolds_a_select(i1 %c, i1 %d, i8 %n, i8 %m) {
entry:
  br i1 %c, label %side, label %join
side:
  %chosen = select i1 %d, i8 0, i8 %m
  br label %join
join:
  %x = phi i8 [ %chosen, %side ], [ %n, %entry ]
  %zero = icmp eq i8 %x, 0
  br i1 %zero, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 %x
}

; fires: unfold-select
; not: freeze
define i8 @defined_condition_needs_no_freeze(i1 %c, i1 noundef %d, i8 %n, i8 %m) {
entry:
  br i1 %c, label %side, label %join
side:
  %chosen = select i1 %d, i8 0, i8 %m
  br label %join
join:
  %x = phi i8 [ %chosen, %side ], [ %n, %entry ]
  %zero = icmp eq i8 %x, 0
  br i1 %zero, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 %x
}

; unchanged
define i8 @no_arm_decides(i1 %c, i1 %d, i8 %n, i8 %m) {
entry:
  br i1 %c, label %side, label %join
side:
  %chosen = select i1 %d, i8 %n, i8 %m
  br label %join
join:
  %x = phi i8 [ %chosen, %side ], [ %n, %entry ]
  %zero = icmp eq i8 %x, 0
  br i1 %zero, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 %x
}

; fires: unfold-select
; fires: thread
define i8 @select_on_a_phi(i1 %c, i1 %d, i8 %n) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %x = phi i1 [ false, %side ], [ %d, %entry ]
  %r = select i1 %x, i8 %n, i8 3
  ret i8 %r
}

; The frozen value has a second user, which must see the way that the branch went.
; unchanged
define i1 @shared_freeze(i1 %c, i8 %n, i1 %d) {
entry:
  %low = and i8 %n, 3
  %small = icmp ult i8 %low, 4
  br i1 %c, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %x = phi i1 [ %small, %side ], [ %d, %entry ]
  %frozen = freeze i1 %x
  br i1 %frozen, label %yes, label %no
yes:
  ret i1 %frozen
no:
  ret i1 true
}

!llvm.dbg.cu = !{!5}
!llvm.module.flags = !{!8}
!0 = !{i8 0, i8 4}
!1 = !{!2, !2, i64 0}
!2 = !{!"byte", !3}
!3 = !{!"root"}
!4 = distinct !DISubprogram(name: "f", unit: !5, spFlags: DISPFlagDefinition)
!5 = distinct !DICompileUnit(language: DW_LANG_C, file: !6)
!6 = !DIFile(filename: "f.c", directory: "/")
!7 = !DILocation(line: 3, scope: !4)
!8 = !{i32 2, !"Debug Info Version", i32 3}
