// FLAGS: --affine-loop-invariant-code-motion
// SHOWN BY: check
func.func @f(%n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %m = memref.alloca(%n) : memref<?xi32>
  %r = affine.for %i = 0 to %n iter_args(%last = %zero) -> i32 {
    %v = affine.load %m[0] : memref<?xi32>
    affine.yield %v : i32
  }
  return %r : i32
}
