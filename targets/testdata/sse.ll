; targets: x86_64

; fires: codegen/merge-shuffles
; has: pshufd xmm0, xmm0, 0xb1
define <2 x i64> @chain(<4 x float> %x) {
  %a = shufflevector <4 x float> %x, <4 x float> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %b = bitcast <4 x float> %a to <2 x i64>
  %r = shufflevector <2 x i64> %b, <2 x i64> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x i64> %r
}

; holds: codegen/merge-shuffles
define <16 x i8> @costly_chain(<4 x i32> %x, <4 x i32> %y) {
  %a = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
  %b = bitcast <4 x i32> %a to <16 x i8>
  %r = shufflevector <16 x i8> %b, <16 x i8> poison, <16 x i32> <i32 15, i32 14, i32 13, i32 12, i32 11, i32 10, i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  ret <16 x i8> %r
}

; has: pshuflw
; has: pshufhw
define <8 x i16> @words(<8 x i16> %x) {
  %r = shufflevector <8 x i16> %x, <8 x i16> poison, <8 x i32> <i32 3, i32 0, i32 0, i32 1, i32 5, i32 4, i32 7, i32 7>
  ret <8 x i16> %r
}

; has: punpckhwd
define <8 x i16> @interleave(<8 x i16> %x, <8 x i16> %y) {
  %r = shufflevector <8 x i16> %x, <8 x i16> %y, <8 x i32> <i32 12, i32 4, i32 13, i32 5, i32 14, i32 poison, i32 15, i32 7>
  ret <8 x i16> %r
}

; has: palignr
define <8 x i16> @slide(<8 x i16> %x, <8 x i16> %y) {
  %r = shufflevector <8 x i16> %x, <8 x i16> %y, <8 x i32> <i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10>
  ret <8 x i16> %r
}

; has: pshufb
; not: pinsrb
define <16 x i8> @byte_splat(i8 %x) {
  %a = insertelement <16 x i8> poison, i8 %x, i32 0
  %r = shufflevector <16 x i8> %a, <16 x i8> poison, <16 x i32> zeroinitializer
  ret <16 x i8> %r
}

; has: insertps
define <4 x float> @one_lane(<4 x float> %x, <4 x float> %y) {
  %r = shufflevector <4 x float> %x, <4 x float> %y, <4 x i32> <i32 0, i32 7, i32 2, i32 3>
  ret <4 x float> %r
}

; has: pmovsxbw
; has: pmovzxwd
define <4 x i32> @extend(<4 x i8> %x) {
  %a = sext <4 x i8> %x to <4 x i16>
  %r = zext <4 x i16> %a to <4 x i32>
  ret <4 x i32> %r
}

; has: paddw
define void @narrow(ptr %p) {
  %a = load <4 x i16>, ptr %p, align 2
  %r = add <4 x i16> %a, <i16 1, i16 2, i16 3, i16 4>
  store <4 x i16> %r, ptr %p, align 2
  ret void
}

; holds: codegen/fold-load
define <4 x i32> @unaligned(ptr %p, <4 x i32> %x) {
  %a = load <4 x i32>, ptr %p, align 4
  %r = sub <4 x i32> %x, %a
  ret <4 x i32> %r
}

; fires: x86_64/one-multiplier-for-all-lanes
; has: pmuldq
define <4 x i32> @divide(<4 x i32> %x) {
  %r = sdiv <4 x i32> %x, splat (i32 7)
  ret <4 x i32> %r
}

; not: pextr
define <16 x i8> @divide_bytes(<16 x i8> %x) {
  %a = srem <16 x i8> %x, splat (i8 -7)
  %b = udiv <16 x i8> %x, splat (i8 11)
  %r = xor <16 x i8> %a, %b
  ret <16 x i8> %r
}

; holds: x86_64/one-multiplier-for-all-lanes
define <4 x i32> @divide_by_lane(<4 x i32> %x) {
  %r = udiv <4 x i32> %x, <i32 3, i32 5, i32 7, i32 9>
  ret <4 x i32> %r
}

; has: pblendvb
define <2 x double> @blend(<2 x i64> %x, <2 x i64> %y, <2 x double> %a, <2 x double> %b) {
  %c = icmp ult <2 x i64> %x, %y
  %r = select <2 x i1> %c, <2 x double> %a, <2 x double> %b
  ret <2 x double> %r
}
