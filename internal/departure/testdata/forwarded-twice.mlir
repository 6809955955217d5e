// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%m: memref<i32>) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %limit = arith.constant 20 : i32
  %r:2 = scf.while (%n = %zero) : (i32) -> (i32, i32) {
    %go = arith.cmpi slt, %n, %limit : i32
    %v = scf.if %go -> i32 {
      memref.store %n, %m[] : memref<i32>
      %next = arith.addi %n, %one : i32
      scf.yield %next : i32
    } else {
      scf.yield %n : i32
    }
    scf.condition(%go) %v, %v : i32, i32
  } do {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    scf.yield %sum : i32
  }
  return %r#0 : i32
}
