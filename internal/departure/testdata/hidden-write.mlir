// FLAGS: --affine-loop-invariant-code-motion
// SHOWN BY: check
memref.global "private" @cell : memref<i32> = dense<0>
func.func private @set(%x: i32) {
  %cell = memref.get_global @cell : memref<i32>
  affine.store %x, %cell[] : memref<i32>
  return
}
func.func @f(%m: memref<i32>, %x: i32) -> i32 {
  %r = affine.for %i = 0 to 2 iter_args(%last = %x) -> i32 {
    %v = affine.load %m[] : memref<i32>
    func.call @set(%x) : (i32) -> ()
    affine.yield %v : i32
  }
  return %r : i32
}
