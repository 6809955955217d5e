// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%m: memref<4xi32>, %i: index) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  %shape = memref.alloca() : memref<1xindex>
  memref.store %four, %shape[%zero] : memref<1xindex>
  %view = memref.reshape %m(%shape) : (memref<4xi32>, memref<1xindex>) -> memref<?xi32>
  %valid = arith.cmpi ult, %i, %one : index
  cf.cond_br %valid, ^ask, ^skip
^ask:
  %size = memref.dim %view, %i : memref<?xi32>
  return %size : index
^skip:
  return %zero : index
}
