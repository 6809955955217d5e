// FLAGS: --affine-loop-invariant-code-motion
// SHOWN BY: check
func.func @f(%x: i32, %d: i32, %m: memref<4xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 4 {
    %ok = arith.cmpi ne, %d, %zero : i32
    cf.assert %ok, "zero"
    %q = arith.divui %x, %d : i32
    affine.store %q, %m[%i] : memref<4xi32>
  }
  return
}
