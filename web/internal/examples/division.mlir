// Both divisions are invariant, but only one leaves the loop. Select the other to learn why.
func.func @shares(%total: i32, %people: i32, %rounds: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = arith.constant 0 : i32
  %four = arith.constant 4 : i32
  %paid = scf.for %i = %c0 to %rounds step %c1 iter_args(%sum = %none) -> (i32) {
    %quarter = arith.divsi %total, %four : i32
    %each = arith.divsi %total, %people : i32
    %both = arith.addi %quarter, %each : i32
    %next = arith.addi %sum, %both : i32
    scf.yield %next : i32
  }
  return %paid : i32
}
