// FLAGS: --transform-interpreter
// SHOWN BY: check
func.func @count(%lower: i8, %upper: i8, %step: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %trips = scf.for %i = %lower to %upper step %step iter_args(%n = %zero) -> i8 : i8 {
    %next = arith.addi %n, %one : i8
    scf.yield %next : i8
  }
  return %trips : i8
}
func.func @f() -> i8 {
  %lower = arith.constant 0 : i8
  %upper = arith.constant 127 : i8
  %step = arith.constant 2 : i8
  %trips = func.call @count(%lower, %upper, %step) : (i8, i8, i8) -> i8
  return %trips : i8
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loop {factor = 4} : !transform.any_op
    transform.yield
  }
}
