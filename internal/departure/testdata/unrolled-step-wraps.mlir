// FLAGS: --transform-interpreter
// SHOWN BY: check
func.func private @count(%lower: index, %upper: index, %step: index) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %trips = scf.for %i = %lower to %upper step %step iter_args(%n = %zero) -> index {
    %next = arith.addi %n, %one : index
    scf.yield %next : index
  }
  return %trips : index
}
func.func @f() -> index {
  %lower = arith.constant 0 : index
  %upper = arith.constant 5 : index
  %step = arith.constant 4611686018427387904 : index
  %trips = func.call @count(%lower, %upper, %step) : (index, index, index) -> index
  return %trips : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loop {factor = 4} : !transform.any_op
    transform.yield
  }
}
