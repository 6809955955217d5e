// FLAGS: --transform-interpreter
// SHOWN BY: refusal
func.func @f(%x: i32, %m: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    affine.store %x, %m[%i] : memref<8xi32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @unroll(%root: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %store = transform.structured.match ops{["affine.store"]} in %root : (!transform.any_op) -> !transform.any_op
    %loop = transform.get_parent_op %store {op_name = "affine.for"} : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loop {factor = 2} : !transform.any_op
    transform.yield %store : !transform.any_op
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %stale = transform.include @unroll failures(propagate) (%root) : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
