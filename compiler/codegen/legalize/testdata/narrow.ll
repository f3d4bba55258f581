; A comment such as "bare64: add ret" lists the operations of the next function on that machine.

; bare64: load zext add trunc store ret
; bare32: load zext add trunc store ret
define void @increment_byte(ptr %p) {
  %x = load i8, ptr %p
  %y = add i8 %x, 1
  store i8 %y, ptr %p
  ret void
}

; bare64: load sext ret
define i64 @signed_load_to_word(ptr %p) {
  %x = load i16, ptr %p
  %y = sext i16 %x to i64
  ret i64 %y
}

; bare32: load sext load sext icmp zext ret
define i1 @signed_compare_of_loads(ptr %p, ptr %q) {
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %r = icmp slt i8 %x, %y
  ret i1 %r
}

; The caller has extended both, and a quotient needs no more bits than its dividend.
; bare32: udiv ret
define zeroext i8 @promised_extension(i8 zeroext %x, i8 zeroext %y) {
  %r = udiv i8 %x, %y
  ret i8 %r
}

; A frozen value is one value, whatever its high bits were promised to be.
; bare32: freeze and ret
define i32 @freeze_forgets(i8 zeroext %x) {
  %f = freeze i8 %x
  %r = zext i8 %f to i32
  ret i32 %r
}

; bare32: add and lshr xor ret
define i32 @extends_once(i16 %x, i32 %n) {
  %s = add i16 %x, 3
  %a = zext i16 %s to i32
  %b = zext i16 %s to i32
  %c = lshr i32 %a, %n
  %r = xor i32 %b, %c
  ret i32 %r
}

; bare32: load zext br phi load zext icmp br ret
define i32 @phi_of_loads(ptr %p) {
entry:
  %first = load i8, ptr %p
  br label %loop
loop:
  %c = phi i8 [ %first, %entry ], [ %next, %loop ]
  %next = load i8, ptr %p
  %again = icmp ult i8 %c, %next
  br i1 %again, label %loop, label %done
done:
  %r = zext i8 %c to i32
  ret i32 %r
}

; bare32: mul call insertvalue insertvalue ret
define i64 @widening_product(i32 %x, i32 %y) {
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %r = mul i64 %a, %b
  ret i64 %r
}

define i24 @odd_sizes_in_memory(ptr %p, i56 %x, i65 %y, i1 %z) {
  store i56 %x, ptr %p, align 1
  %q = getelementptr i8, ptr %p, i32 7
  store i65 %y, ptr %q, align 1
  %back = load i65, ptr %q, align 1
  %low = trunc i65 %back to i8
  store i8 %low, ptr %q
  %r = load i24, ptr %p, align 1
  ret i24 %r
}

define i8 @switches(i3 %x, i70 %y) {
entry:
  switch i3 %x, label %wide [ i3 -1, label %done  i3 2, label %done ]
wide:
  switch i70 %y, label %done [ i70 -1, label %other  i70 0, label %other ]
other:
  br label %done
done:
  %r = phi i8 [ ptrtoint (ptr null to i8), %entry ], [ ptrtoint (ptr null to i8), %entry ], [ 2, %wide ], [ 3, %other ]
  ret i8 %r
}

define i100 @loop(i100 %x, <3 x i16> %v) {
entry:
  br label %loop
loop:
  %i = phi i4 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i100 [ %x, %entry ], [ %more, %loop ]
  %lanes = phi <3 x i16> [ %v, %entry ], [ %turned, %loop ]
  %turned = shufflevector <3 x i16> %lanes, <3 x i16> poison, <3 x i32> <i32 1, i32 2, i32 0>
  %lane = extractelement <3 x i16> %turned, i32 0
  %wide = sext i16 %lane to i100
  %more = add i100 %sum, %wide
  %next = add i4 %i, 1
  %again = icmp sgt i4 %next, 0
  br i1 %again, label %loop, label %done
done:
  ret i100 %more
}
