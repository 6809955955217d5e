// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%re: f32) -> f32 {
  %minus_one = arith.constant -1.0 : f32
  %z = complex.create %re, %minus_one : complex<f32>
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %product = complex.mul %z, %one : complex<f32>
  %r = complex.re %product : complex<f32>
  return %r : f32
}
