// FLAGS: --affine-loop-invariant-code-motion
// SHOWN BY: check
func.func @f(%n: index, %m: memref<?xindex>) {
  %zero = arith.constant 0 : index
  %limit = arith.constant 9 : index
  affine.for %i = 0 to %n {
    %r = scf.while (%k = %zero) : (index) -> index {
      %go = arith.cmpi ult, %k, %limit : index
      scf.condition(%go) %k : index
    } do {
    ^bb0(%k: index):
      %next = arith.addi %k, %n : index
      scf.yield %next : index
    }
    affine.store %r, %m[%i] : memref<?xindex>
  }
  return
}
