// --canonicalize=region-simplify=aggressive --loop-invariant-code-motion --cse
func.func private @sink(i32)
func.func @regions(%a: i32, %n: index, %flag: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %yes = arith.constant true
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%same = %a, %sum = %a) -> (i32, i32) {
    %square = arith.muli %a, %a : i32
    %next = scf.if %yes -> i32 {
      func.call @sink(%same) : (i32) -> ()
      %grown = arith.addi %sum, %square : i32
      scf.yield %grown : i32
    } else {
      scf.yield %sum : i32
    }
    scf.yield %same, %next : i32, i32
  }
  scf.if %flag {
    func.call @sink(%r#0) : (i32) -> ()
  } else {
  }
  %v = scf.execute_region -> i32 {
    cf.switch %a : i32, [default: ^one, 4: ^two, 5: ^one]
  ^one:
    func.call @sink(%a) : (i32) -> ()
    scf.yield %a : i32
  ^two:
    func.call @sink(%r#1) : (i32) -> ()
    scf.yield %r#1 : i32
  }
  return %v : i32
}
