// A struct cannot be promoted whole. Split into a slot for each field, it can.
llvm.func @area(%w: i32, %h: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %box = llvm.alloca %one x !llvm.struct<(i32, i32)> : (i32) -> !llvm.ptr
  %width = llvm.getelementptr %box[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i32)>
  %height = llvm.getelementptr %box[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i32)>
  llvm.store %w, %width : i32, !llvm.ptr
  llvm.store %h, %height : i32, !llvm.ptr
  %across = llvm.load %width : !llvm.ptr -> i32
  %down = llvm.load %height : !llvm.ptr -> i32
  %area = llvm.mul %across, %down : i32
  llvm.return %area : i32
}
