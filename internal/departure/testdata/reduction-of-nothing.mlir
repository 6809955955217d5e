// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%v: vector<2xi32>, %acc: vector<2xi32>) -> vector<2xi32> {
  %r = vector.multi_reduction <add>, %v, %acc [] : vector<2xi32> to vector<2xi32>
  return %r : vector<2xi32>
}
