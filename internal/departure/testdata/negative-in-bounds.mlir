// FLAGS: --canonicalize
// SHOWN BY: comparison
func.func @f(%m: memref<4xf32>, %pad: f32) -> vector<2xf32> {
  %start = arith.constant -1 : index
  %r = vector.transfer_read %m[%start], %pad : memref<4xf32>, vector<2xf32>
  return %r : vector<2xf32>
}
