// %gain is the same in every iteration of both loops; %row only in those of the inner one.
func.func @brighten(%image: memref<4096xf32>, %exposure: f32, %bias: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  scf.for %y = %c0 to %c64 step %c1 {
    scf.for %x = %c0 to %c64 step %c1 {
      %squared = arith.mulf %exposure, %exposure : f32
      %gain = arith.addf %squared, %bias : f32
      %row = arith.muli %y, %c64 : index
      %at = arith.addi %row, %x : index
      %pixel = memref.load %image[%at] : memref<4096xf32>
      %bright = arith.mulf %pixel, %gain : f32
      memref.store %bright, %image[%at] : memref<4096xf32>
    }
  }
  return
}
