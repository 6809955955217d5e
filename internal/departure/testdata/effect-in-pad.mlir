// FLAGS: --cse
// SHOWN BY: check
func.func @f(%t: tensor<1xi32>, %m: memref<i32>, %x: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %a = tensor.pad %t low[0] high[1] {
  ^bb0(%i: index):
    %v = memref.load %m[] : memref<i32>
    tensor.yield %v : i32
  } : tensor<1xi32> to tensor<2xi32>
  memref.store %x, %m[] : memref<i32>
  %b = tensor.pad %t low[0] high[1] {
  ^bb0(%i: index):
    %v = memref.load %m[] : memref<i32>
    tensor.yield %v : i32
  } : tensor<1xi32> to tensor<2xi32>
  return %a, %b : tensor<2xi32>, tensor<2xi32>
}
