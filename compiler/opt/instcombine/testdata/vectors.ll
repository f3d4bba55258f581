; passes: instcombine

target datalayout = "E"

; has: getelementptr i8, ptr %p, i64 3
define ptr @lanes_are_packed(ptr %p) {
  %r = getelementptr <2 x i24>, ptr %p, i64 0, i64 1
  ret ptr %r
}

; fires: shuffle-to-scalar
; has: bitcast <8 x i8> %v to <4 x i16>
; has: i64 1
; plant: shuffle-endianness
define i16 @slice(<8 x i8> %v) {
  %s = shufflevector <8 x i8> %v, <8 x i8> poison, <2 x i32> <i32 2, i32 3>
  %r = bitcast <2 x i8> %s to i16
  ret i16 %r
}

; unchanged
define i16 @slice_reversed(<8 x i8> %v) {
  %s = shufflevector <8 x i8> %v, <8 x i8> poison, <2 x i32> <i32 3, i32 2>
  %r = bitcast <2 x i8> %s to i16
  ret i16 %r
}

; has: ret i16 258
define i16 @first_lane_is_high() {
  %r = bitcast <2 x i8> <i8 1, i8 2> to i16
  ret i16 %r
}

; fires: gather-lanes
; not: insertelement
define <2 x i8> @rebuilt(<4 x i8> %a, <4 x i8> %b) {
  %x = extractelement <4 x i8> %a, i32 3
  %y = extractelement <4 x i8> %b, i32 1
  %first = insertelement <2 x i8> poison, i8 %x, i32 0
  %r = insertelement <2 x i8> %first, i8 %y, i32 1
  ret <2 x i8> %r
}

; has: ret <2 x i8> %v
define <2 x i8> @reversed_twice(<2 x i8> %v) {
  %once = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  %r = shufflevector <2 x i8> %once, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x i8> %r
}

; unchanged
define <2 x i8> @undef_lane_may_not_become_poison(<2 x i8> %v) {
  %r = shufflevector <2 x i8> %v, <2 x i8> undef, <2 x i32> <i32 0, i32 3>
  ret <2 x i8> %r
}

; fires: extract-scalarize
; has: add nsw i8
define i8 @one_lane_of_a_sum(<2 x i8> %v) {
  %sum = add nsw <2 x i8> %v, <i8 1, i8 2>
  %r = extractelement <2 x i8> %sum, i32 1
  ret i8 %r
}

; has: shl <vscale x 2 x i8> %v, splat (i8 2)
define <vscale x 2 x i8> @scalable(<vscale x 2 x i8> %v) {
  %r = mul <vscale x 2 x i8> %v, splat (i8 4)
  ret <vscale x 2 x i8> %r
}
