// FLAGS: --affine-loop-invariant-code-motion
// SHOWN BY: check
func.func @f(%n: index, %x: i32, %m: memref<i32>) {
  affine.for %i = 0 to %n {
    affine.store %x, %m[] : memref<i32>
  }
  return
}
