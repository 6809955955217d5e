// FLAGS: --mem2reg
// SHOWN BY: check
llvm.func @f(%byte: i8) -> i8 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %poison = llvm.mlir.poison : i32
  llvm.store %poison, %slot : i32, !llvm.ptr
  llvm.store %byte, %slot : i8, !llvm.ptr
  %r = llvm.load %slot : !llvm.ptr -> i8
  llvm.return %r : i8
}
