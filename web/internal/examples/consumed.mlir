// Unrolling consumes %second, and with it every handle to the same loop. The last op uses one of them.
module attributes {transform.with_named_sequence} {
  func.func @fill(%buffer: memref<8xi32>, %k: i32) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    scf.for %i = %c0 to %c4 step %c1 {
      %square = arith.muli %k, %k : i32
      memref.store %square, %buffer[%i] : memref<8xi32>
    }
    scf.for %j = %c4 to %c8 step %c1 {
      %double = arith.addi %k, %k : i32
      memref.store %double, %buffer[%j] : memref<8xi32>
    }
    return
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loops = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %first, %second = transform.split_handle %loops : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.apply_licm to %first : !transform.any_op
    transform.loop.unroll %second {factor = 2} : !transform.any_op
    transform.apply_licm to %loops : !transform.any_op
    transform.yield
  }
}
