// FLAGS: --transform-interpreter
// SHOWN BY: check
func.func @f(%lower: index, %upper: index) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %trips = affine.for %i = %lower to %upper iter_args(%n = %zero) -> i32 {
    %next = arith.addi %n, %one : i32
    affine.yield %next : i32
  }
  return %trips : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loop = transform.structured.match ops{["affine.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loop {factor = 4} : !transform.any_op
    transform.yield
  }
}
