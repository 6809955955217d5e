// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%v: vector<[1]xi32>) -> i32 {
  %r = vector.reduction <add>, %v : vector<[1]xi32> into i32
  return %r : i32
}
