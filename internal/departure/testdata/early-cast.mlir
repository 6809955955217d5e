// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%t: tensor<?xi32>, %x: i32) -> tensor<77xi32> {
  %c0 = arith.constant 0 : index
  %c77 = arith.constant 77 : index
  %filled = linalg.fill ins(%x : i32) outs(%t : tensor<?xi32>) -> tensor<?xi32>
  %size = tensor.dim %t, %c0 : tensor<?xi32>
  %fits = arith.cmpi eq, %size, %c77 : index
  cf.assert %fits, "wrong size"
  %r = tensor.cast %filled : tensor<?xi32> to tensor<77xi32>
  return %r : tensor<77xi32>
}
