// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%x: i8, %m: memref<i8>) {
  %c27 = arith.constant 27 : i8
  %c100 = arith.constant 100 : i8
  %safe = arith.cmpi sle, %x, %c27 : i8
  %sum = arith.addi %x, %c100 overflow<nsw> : i8
  %large = arith.cmpi sgt, %sum, %c27 : i8
  scf.if %safe {
    scf.if %large {
      memref.store %x, %m[] : memref<i8>
    }
  }
  return
}
