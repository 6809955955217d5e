// FLAGS: --mem2reg
// SHOWN BY: check
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
  llvm.func @f(%x: i32) -> i8 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    llvm.store %x, %slot : i32, !llvm.ptr
    %r = llvm.load %slot : !llvm.ptr -> i8
    llvm.return %r : i8
  }
}
module {}
