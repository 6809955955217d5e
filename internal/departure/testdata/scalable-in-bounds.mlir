// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%m: memref<4xf32>, %pad: f32) -> vector<[4]xf32> {
  %start = arith.constant 0 : index
  %r = vector.transfer_read %m[%start], %pad : memref<4xf32>, vector<[4]xf32>
  return %r : vector<[4]xf32>
}
