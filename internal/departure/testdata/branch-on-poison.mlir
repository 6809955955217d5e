// FLAGS: --loop-invariant-code-motion
// SHOWN BY: check
func.func @f(%n: i8, %m: memref<i8>) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %last = arith.subi %n, %one overflow<nuw> : i8
  %single = arith.cmpi eq, %last, %zero : i8
  scf.for %i = %zero to %n step %one : i8 {
    %v = scf.if %single -> i8 {
      scf.yield %one : i8
    } else {
      scf.yield %zero : i8
    }
    memref.store %v, %m[] : memref<i8>
  }
  return
}
