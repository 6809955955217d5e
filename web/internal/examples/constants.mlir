// Seconds in a number of weeks, with a minute's grace, written the long way.
func.func @seconds(%weeks: i32) -> i32 {
  %c7 = arith.constant 7 : i32
  %c24 = arith.constant 24 : i32
  %c60 = arith.constant 60 : i32
  %half = arith.constant 30 : i32
  %hour = arith.muli %c60, %c60 : i32
  %day = arith.muli %hour, %c24 : i32
  %week = arith.muli %day, %c7 : i32
  %total = arith.muli %week, %weeks : i32
  %later = arith.addi %total, %half : i32
  %graced = arith.addi %later, %half : i32
  %zero = arith.subi %weeks, %weeks : i32
  %result = arith.addi %graced, %zero : i32
  return %result : i32
}
