// FLAGS: --mem2reg
// SHOWN BY: check
llvm.func @f() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %bytes = llvm.alloca %one x !llvm.array<8 x i8> {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %data = llvm.mlir.constant(72623859790382856 : i64) : i64
  llvm.store %data, %bytes : i64, !llvm.ptr
  %odd = llvm.getelementptr %bytes[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %size = llvm.mlir.constant(4 : i64) : i64
  "llvm.intr.memcpy"(%slot, %odd, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %r = llvm.load %slot : !llvm.ptr -> i32
  llvm.return %r : i32
}
