// FLAGS: --sroa
// SHOWN BY: check
llvm.func @f(%x: i64, %cell: !llvm.ptr) -> i64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.struct<(i64, i64)> : (i32) -> !llvm.ptr
  %first = llvm.getelementptr %slot[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, i64)>
  %second = llvm.getelementptr %slot[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, i64)>
  llvm.store %x, %second : i64, !llvm.ptr
  llvm.store %first, %cell : !llvm.ptr, !llvm.ptr
  %again = llvm.load %cell : !llvm.ptr -> !llvm.ptr
  %next = llvm.getelementptr %again[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %r = llvm.load %next : !llvm.ptr -> i64
  llvm.return %r : i64
}
