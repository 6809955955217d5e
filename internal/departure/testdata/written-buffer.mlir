// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%t: tensor<4xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %buffer = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  memref.store %x, %buffer[%c0] : memref<4xi32>
  %r = memref.load %buffer[%c0] : memref<4xi32>
  return %r : i32
}
