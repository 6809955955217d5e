// FLAGS: --loop-invariant-code-motion
// SHOWN BY: check
func.func @f(%x: index, %n: index, %m: memref<index>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    %rest = arith.remui %x, %n : index
    memref.store %rest, %m[] : memref<index>
  }
  return
}
