// Euclid's algorithm as a C front end emits it, with every variable in a stack slot:
//   while (b != 0) { int t = a % b; a = b; b = t; }  return a;
llvm.func @gcd(%x: i32, %y: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %a = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %b = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %a : i32, !llvm.ptr
  llvm.store %y, %b : i32, !llvm.ptr
  llvm.br ^test
^test:
  %b0 = llvm.load %b : !llvm.ptr -> i32
  %more = llvm.icmp "ne" %b0, %zero : i32
  llvm.cond_br %more, ^body, ^exit
^body:
  %a1 = llvm.load %a : !llvm.ptr -> i32
  %b1 = llvm.load %b : !llvm.ptr -> i32
  %t = llvm.urem %a1, %b1 : i32
  llvm.store %b1, %a : i32, !llvm.ptr
  llvm.store %t, %b : i32, !llvm.ptr
  llvm.br ^test
^exit:
  %result = llvm.load %a : !llvm.ptr -> i32
  llvm.return %result : i32
}
