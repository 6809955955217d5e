// FLAGS: --sccp
// SHOWN BY: comparison
llvm.func weak @answer() -> i32 {
  %x = llvm.mlir.constant(42 : i32) : i32
  llvm.return %x : i32
}
llvm.func @f() -> i32 {
  %x = llvm.call @answer() : () -> i32
  llvm.return %x : i32
}
