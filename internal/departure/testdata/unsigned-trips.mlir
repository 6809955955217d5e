// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f() -> i8 {
  %lower = arith.constant 10 : i8
  %upper = arith.constant 100 : i8
  %step = arith.constant -126 : i8
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %trips = scf.for unsigned %i = %lower to %upper step %step iter_args(%n = %zero) -> i8 : i8 {
    %next = arith.addi %n, %one : i8
    scf.yield %next : i8
  }
  return %trips : i8
}
