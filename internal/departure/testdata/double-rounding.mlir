// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f() -> bf16 {
  %x = func.call @nearTie() : () -> i32
  %a = arith.sitofp %x : i32 to f32
  %b = arith.truncf %a : f32 to bf16
  return %b : bf16
}
func.func @nearTie() -> i32 {
  %x = arith.constant 16842753 : i32
  return %x : i32
}
