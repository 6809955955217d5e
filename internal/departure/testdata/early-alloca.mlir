// FLAGS: --canonicalize
// SHOWN BY: check
func.func private @use(memref<?xi32>)
func.func @f(%n: index) {
  %zero = arith.constant 0 : index
  %positive = arith.cmpi sgt, %n, %zero : index
  scf.if %positive {
    memref.alloca_scope {
      %m = memref.alloca(%n) : memref<?xi32>
      func.call @use(%m) : (memref<?xi32>) -> ()
    }
  }
  return
}
