// FLAGS: --cse
// SHOWN BY: check
func.func @f(%v: vector<2xi32>, %mask: vector<2xi1>) -> (i32, i32) {
  %all = vector.reduction <add>, %v : vector<2xi32> into i32
  %some = vector.mask %mask { vector.reduction <add>, %v : vector<2xi32> into i32 } : vector<2xi1> -> i32
  return %all, %some : i32, i32
}
