// One slot becomes a block argument and the other stays in memory. Select %count to learn why.
llvm.func @read_into(!llvm.ptr)

llvm.func @at_least(%floor: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %count = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %best = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %floor, %best : i32, !llvm.ptr
  llvm.call @read_into(%count) : (!llvm.ptr) -> ()
  %read = llvm.load %count : !llvm.ptr -> i32
  %larger = llvm.icmp "sgt" %read, %floor : i32
  llvm.cond_br %larger, ^raise, ^done
^raise:
  llvm.store %read, %best : i32, !llvm.ptr
  llvm.br ^done
^done:
  %result = llvm.load %best : !llvm.ptr -> i32
  llvm.return %result : i32
}
