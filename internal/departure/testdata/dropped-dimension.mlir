// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%t: tensor<4x4x4xi32>) -> tensor<?x?xi32> {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %r = tensor.extract_slice %t[0, 0, 0] [%one, %two, 1] [1, 1, 1] : tensor<4x4x4xi32> to tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}
