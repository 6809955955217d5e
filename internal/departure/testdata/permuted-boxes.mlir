// FLAGS: --canonicalize
// SHOWN BY: check
#column = affine_map<(d0, d1) -> (d0)>
func.func @f(%t: tensor<4x4xi32>, %a: vector<2xi32>, %b: vector<2xi32>, %pad: i32) -> vector<2xi32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %u = vector.transfer_write %a, %t[%zero, %zero] {in_bounds = [true], permutation_map = #column}
    : vector<2xi32>, tensor<4x4xi32>
  %w = vector.transfer_write %b, %u[%one, %zero] {in_bounds = [true], permutation_map = #column}
    : vector<2xi32>, tensor<4x4xi32>
  %r = vector.transfer_read %w[%zero, %zero], %pad {in_bounds = [true], permutation_map = #column}
    : tensor<4x4xi32>, vector<2xi32>
  return %r : vector<2xi32>
}
