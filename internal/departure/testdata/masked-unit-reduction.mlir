// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%v: vector<2x1xi32>, %acc: vector<2xi32>, %mask: vector<2x1xi1>) -> vector<2xi32> {
  %r = vector.mask %mask {
    vector.multi_reduction <add>, %v, %acc [1] : vector<2x1xi32> to vector<2xi32>
  } : vector<2x1xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}
