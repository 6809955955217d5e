// FLAGS: --transform-interpreter
// SHOWN BY: refusal
func.func @f(%x: i32, %m: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    affine.store %x, %m[%i] : memref<8xi32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @unroll(%op: !transform.any_op {transform.readonly}) {
    %loop = transform.get_parent_op %op {op_name = "affine.for"} : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loop {factor = 2} : !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %store = transform.structured.match ops{["affine.store"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.include @unroll failures(propagate) (%store) : (!transform.any_op) -> ()
    transform.annotate %store "seen" : !transform.any_op
    transform.yield
  }
}
