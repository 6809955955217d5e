// FLAGS: --mem2reg
// SHOWN BY: verifier
#file = #llvm.di_file<"f.c" in ".">
#v = #llvm.di_local_variable<scope = #file, name = "v">
llvm.func @f(%x: f32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.intr.dbg.declare #v = %slot : !llvm.ptr
  llvm.store %x, %slot : f32, !llvm.ptr
  %r = llvm.load %slot : !llvm.ptr -> i32
  llvm.return %r : i32
}
