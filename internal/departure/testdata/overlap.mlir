// FLAGS: --affine-loop-invariant-code-motion
// SHOWN BY: check
func.func @f(%from: memref<i32>, %to: memref<i32>) {
  %one = arith.constant 1 : i32
  affine.for %i = 0 to 4 {
    %v = affine.load %from[] : memref<i32>
    %next = arith.addi %v, %one : i32
    affine.store %next, %to[] : memref<i32>
  }
  return
}
