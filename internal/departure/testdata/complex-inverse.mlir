// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%z: complex<f32>) -> complex<f32> {
  %large = complex.constant [1.0e30 : f32, 0.0 : f32] : complex<f32>
  %sum = complex.add %z, %large : complex<f32>
  %r = complex.sub %sum, %large : complex<f32>
  return %r : complex<f32>
}
