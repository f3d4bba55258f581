; An undef lane may be a signalling NaN, and the unknown result is then still undef.
define float @f(<4 x float> %x) {
  %v = insertelement <4 x float> %x, float undef, i32 1
  %r = call float @llvm.vector.reduce.fmin.v4f32(<4 x float> %v)
  ret float %r
}
