// FLAGS: --loop-invariant-subset-hoisting
// SHOWN BY: check
func.func @f(%t: tensor<?xi32>) -> tensor<?xi32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  %size = tensor.dim %t, %zero : tensor<?xi32>
  %r = scf.for %i = %four to %size step %one iter_args(%now = %t) -> tensor<?xi32> {
    %part = tensor.extract_slice %now[0] [4] [1] : tensor<?xi32> to tensor<4xi32>
    %twice = arith.addi %part, %part : tensor<4xi32>
    %next = tensor.insert_slice %twice into %now[0] [4] [1] : tensor<4xi32> into tensor<?xi32>
    scf.yield %next : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}
