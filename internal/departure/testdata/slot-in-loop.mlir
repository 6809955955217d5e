// FLAGS: --mem2reg
// SHOWN BY: verifier
func.func @f(%x: i32, %again: i1) -> i32 {
  cf.br ^loop
^loop:
  %slot = memref.alloca() : memref<i32>
  %old = memref.load %slot[] : memref<i32>
  memref.store %x, %slot[] : memref<i32>
  cf.cond_br %again, ^loop, ^end
^end:
  return %old : i32
}
