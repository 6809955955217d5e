// FLAGS: --sroa
// SHOWN BY: check
llvm.func @f(%x: i64) -> i64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.struct<(array<8 x i8>, i8)> {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %bytes = llvm.getelementptr %slot[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(array<8 x i8>, i8)>
  llvm.store volatile %x, %bytes {alignment = 8 : i64} : i64, !llvm.ptr
  %r = llvm.load volatile %bytes {alignment = 8 : i64} : !llvm.ptr -> i64
  llvm.return %r : i64
}
