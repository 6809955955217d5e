// FLAGS: --mem2reg
// SHOWN BY: check
llvm.func @f(%flag: i1) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %large = llvm.mlir.constant(4096 : i32) : i32
  %byte = llvm.mlir.constant(7 : i8) : i8
  llvm.store %one, %slot : i32, !llvm.ptr
  llvm.cond_br %flag, ^other, ^meet
^other:
  llvm.store %large, %slot : i32, !llvm.ptr
  llvm.br ^meet
^meet:
  llvm.store %byte, %slot : i8, !llvm.ptr
  %r = llvm.load %slot : !llvm.ptr -> i32
  llvm.return %r : i32
}
