; targets: aarch64

; has: zip2 v0.8h, v1.8h, v0.8h
define <8 x i16> @interleave(<8 x i16> %x, <8 x i16> %y) {
  %r = shufflevector <8 x i16> %x, <8 x i16> %y, <8 x i32> <i32 12, i32 4, i32 13, i32 5, i32 14, i32 poison, i32 15, i32 7>
  ret <8 x i16> %r
}

; has: uzp1 v0.4s
define <8 x i16> @even_pairs(<8 x i16> %x, <8 x i16> %y) {
  %r = shufflevector <8 x i16> %x, <8 x i16> %y, <8 x i32> <i32 0, i32 1, i32 4, i32 5, i32 8, i32 9, i32 12, i32 13>
  ret <8 x i16> %r
}

; has: trn2
define <4 x float> @transpose(<4 x float> %x, <4 x float> %y) {
  %r = shufflevector <4 x float> %x, <4 x float> %y, <4 x i32> <i32 1, i32 5, i32 3, i32 7>
  ret <4 x float> %r
}

; has: ext v0.16b, v0.16b, v0.16b, #12
define <4 x i32> @rotate(<4 x i32> %x) {
  %r = shufflevector <4 x i32> %x, <4 x i32> poison, <4 x i32> <i32 3, i32 0, i32 1, i32 2>
  ret <4 x i32> %r
}

; has: .s[3]
; not: tbl
define <4 x i32> @one_lane(<4 x i32> %x, <4 x i32> %y) {
  %r = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 7, i32 1, i32 2, i32 3>
  ret <4 x i32> %r
}

; has: dup v0.16b, w
define <16 x i8> @splat(i8 %x) {
  %a = insertelement <16 x i8> poison, i8 %x, i32 0
  %r = shufflevector <16 x i8> %a, <16 x i8> poison, <16 x i32> zeroinitializer
  ret <16 x i8> %r
}

; holds: aarch64/permute
; has: tbl
; has: tbx
define <8 x i16> @irregular(<8 x i16> %x, <8 x i16> %y) {
  %r = shufflevector <8 x i16> %x, <8 x i16> %y, <8 x i32> <i32 3, i32 9, i32 0, i32 0, i32 15, i32 poison, i32 8, i32 1>
  ret <8 x i16> %r
}

; fires: legalize/shuffle-of-shuffle
; has: rev64
; not: ext v
define <4 x i32> @cheap_chain(<4 x i32> %x) {
  %a = shufflevector <4 x i32> %x, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %r = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
  ret <4 x i32> %r
}

; holds: legalize/shuffle-of-shuffle
; not: tbl
define <4 x i32> @costly_chain(<4 x i32> %x) {
  %a = shufflevector <4 x i32> %x, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %r = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
  ret <4 x i32> %r
}

; has: sxtl2
define <8 x i32> @widen(<8 x i16> %x) {
  %r = sext <8 x i16> %x to <8 x i32>
  ret <8 x i32> %r
}

; has: cmhi
; has: bsl
; has: mla
; has: movi
define <4 x i32> @blend(<4 x i32> %x, <4 x i32> %y) {
  %c = icmp ult <4 x i32> %x, splat (i32 256)
  %p = mul <4 x i32> %x, %y
  %s = add <4 x i32> %p, %y
  %r = select <4 x i1> %c, <4 x i32> %s, <4 x i32> %x
  ret <4 x i32> %r
}

; has: umull2
; not: udiv
define <8 x i16> @divide(<8 x i16> %x) {
  %r = udiv <8 x i16> %x, splat (i16 7)
  ret <8 x i16> %r
}

; NEON has no product of 64-bit lanes.
; has: mul x
define <2 x i64> @long_product(<2 x i64> %x, <2 x i64> %y) {
  %r = mul <2 x i64> %x, %y
  ret <2 x i64> %r
}

define internal double @clobber(double %x) noinline {
  %r = fadd double %x, 1.0
  ret double %r
}

; A call preserves only the low half of v8 to v15.
; has: str q
define <2 x double> @across_call(<2 x double> %x, double %y) {
  %z = call double @clobber(double %y)
  %r = insertelement <2 x double> %x, double %z, i32 0
  ret <2 x double> %r
}

; fires: codegen/merge-shuffles
; has: rev64 v0.4s
; not: ext v
define <2 x i64> @chain_through_cast(<4 x float> %x) {
  %a = shufflevector <4 x float> %x, <4 x float> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %b = bitcast <4 x float> %a to <2 x i64>
  %r = shufflevector <2 x i64> %b, <2 x i64> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x i64> %r
}
