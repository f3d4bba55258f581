@cell = global <4 x i32> <i32 1, i32 2, i32 3, i32 4>

; rich: add ret
; sparse: add ret
define <2 x i64> @legal(<2 x i64> %x, <2 x i64> %y) {
  %r = add <2 x i64> %x, %y
  ret <2 x i64> %r
}

; sparse: load insertelement bitcast add bitcast extractelement store ret
define void @widened() {
  %x = load <4 x i16>, ptr @cell
  %y = add <4 x i16> %x, %x
  store <4 x i16> %y, ptr @cell
  ret void
}

; rich: fcmp sext icmp select ret
define <4 x i32> @blend(<4 x float> %a, <4 x i32> %x, <4 x i32> %y) {
  %c = fcmp olt <4 x float> %a, zeroinitializer
  %r = select <4 x i1> %c, <4 x i32> %x, <4 x i32> %y
  ret <4 x i32> %r
}

; sparse: shufflevector ret
define <4 x i32> @shuffle_of_shuffle(<4 x i32> %x, <4 x i32> %y) {
  %a = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 3, i32 4, i32 1, i32 6>
  %r = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  ret <4 x i32> %r
}

; Only one machine does the combined mask well.
; sparse: shufflevector shufflevector ret
; rich: shufflevector ret
define <8 x i16> @awkward_combination(<8 x i16> %x, <8 x i16> %y) {
  %a = shufflevector <8 x i16> %x, <8 x i16> poison, <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  %r = shufflevector <8 x i16> %a, <8 x i16> %y, <8 x i32> <i32 0, i32 8, i32 1, i32 9, i32 2, i32 10, i32 3, i32 11>
  ret <8 x i16> %r
}

; sparse: shufflevector ret
; plant: splat-undef-lane on sparse
define <4 x i32> @shuffle_of_splat(<4 x i32> %x) {
  %splat = shufflevector <4 x i32> %x, <4 x i32> poison, <4 x i32> <i32 poison, i32 2, i32 2, i32 2>
  %r = shufflevector <4 x i32> %splat, <4 x i32> poison, <4 x i32> <i32 1, i32 3, i32 2, i32 1>
  ret <4 x i32> %r
}

; plant: vector-memory-order on bare64
define i32 @store_then_load(<4 x i32> %x) {
  store <4 x i32> %x, ptr @cell
  %r = load i32, ptr @cell
  ret i32 %r
}

define <5 x i8> @variable_lanes(<5 x i8> %x, i2 %i, i64 %j) {
  %lane = extractelement <5 x i8> %x, i2 %i
  %k = and i64 %j, 3
  %r = insertelement <5 x i8> %x, i8 %lane, i64 %k
  ret <5 x i8> %r
}

define <8 x i16> @masks_of_other_widths(<8 x i8> %a, <8 x i32> %b, <8 x i16> %x) {
  %c = icmp sgt <8 x i8> %a, zeroinitializer
  %d = icmp ule <8 x i32> %b, splat (i32 1000)
  %both = xor <8 x i1> %c, %d
  %r = select <8 x i1> %both, <8 x i16> %x, <8 x i16> splat (i16 7)
  ret <8 x i16> %r
}

define <6 x i32> @subvectors(<6 x i32> %x, i32 %n) {
  %reversed = call <6 x i32> @llvm.vector.reverse.v6i32(<6 x i32> %x)
  %part = call <2 x i32> @llvm.vector.extract.v2i32.v6i32(<6 x i32> %reversed, i64 4)
  %mixed = call <6 x i32> @llvm.vector.insert.v6i32.v2i32(<6 x i32> %x, <2 x i32> %part, i64 2)
  %active = call <6 x i1> @llvm.get.active.lane.mask.v6i1.i32(i32 1, i32 %n)
  %r = select <6 x i1> %active, <6 x i32> %mixed, <6 x i32> %reversed
  ret <6 x i32> %r
}
