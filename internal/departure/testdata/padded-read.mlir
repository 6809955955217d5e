// FLAGS: --loop-invariant-subset-hoisting
// SHOWN BY: check
func.func @f(%t: tensor<1xi32>, %pad: i32) -> tensor<1xi32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %r = scf.for %i = %zero to %two step %one iter_args(%now = %t) -> tensor<1xi32> {
    %v = vector.transfer_read %now[%zero], %pad : tensor<1xi32>, vector<2xi32>
    %swapped = vector.shuffle %v, %v [1, 0] : vector<2xi32>, vector<2xi32>
    %next = vector.transfer_write %swapped, %now[%zero] : vector<2xi32>, tensor<1xi32>
    scf.yield %next : tensor<1xi32>
  }
  return %r : tensor<1xi32>
}
