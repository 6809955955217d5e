// FLAGS: --canonicalize
// SHOWN BY: check
llvm.func @f(%p: !llvm.ptr) {
  llvm.inline_asm "movl $$0, ($0)", "r,~{memory}" %p : (!llvm.ptr) -> ()
  llvm.return
}
