// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%t: tensor<2xi32>, %x: i32) -> tensor<8xi32> {
  %padded = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<3xi32>
  %empty = tensor.empty() : tensor<8xi32>
  %filled = linalg.fill ins(%x : i32) outs(%empty : tensor<8xi32>) -> tensor<8xi32>
  %r = tensor.insert_slice %padded into %filled[0] [3] [2] : tensor<3xi32> into tensor<8xi32>
  return %r : tensor<8xi32>
}
