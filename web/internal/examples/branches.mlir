// The debug flag is a constant, so one side of each branch can never run.
func.func @scale(%x: i32, %y: i32) -> i32 {
  %level = arith.constant 0 : i32
  %c2 = arith.constant 2 : i32
  %debug = arith.cmpi sgt, %level, %c2 : i32
  %sum = arith.addi %x, %y : i32
  cf.cond_br %debug, ^checked, ^fast
^checked:
  %clamped = arith.maxsi %sum, %level : i32
  cf.br ^done(%clamped : i32)
^fast:
  %again = arith.addi %x, %y : i32
  %square = arith.muli %sum, %again : i32
  cf.br ^done(%square : i32)
^done(%result: i32):
  return %result : i32
}
