// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f() -> i8 {
  %x = func.call @big() : () -> i32
  %a = arith.trunci %x : i32 to i16
  %b = arith.trunci %a overflow<nuw> : i16 to i8
  return %b : i8
}
func.func @big() -> i32 {
  %x = arith.constant 65536 : i32
  return %x : i32
}
