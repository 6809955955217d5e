// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%v: vector<2x1xi32>) -> vector<3x2x2xi32> {
  %wide = vector.broadcast %v : vector<2x1xi32> to vector<2x6xi32>
  %r = vector.shape_cast %wide : vector<2x6xi32> to vector<3x2x2xi32>
  return %r : vector<3x2x2xi32>
}
