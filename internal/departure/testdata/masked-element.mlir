// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%v: vector<1xi32>, %mask: vector<1xi1>) -> i32 {
  %r = vector.mask %mask { vector.reduction <add>, %v : vector<1xi32> into i32 } : vector<1xi1> -> i32
  return %r : i32
}
