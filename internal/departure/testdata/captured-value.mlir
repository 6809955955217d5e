// FLAGS: --affine-loop-invariant-code-motion
// SHOWN BY: verifier
func.func @f(%flag: i1, %m: memref<4xindex>) {
  %zero = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    %v = scf.if %flag -> index {
      scf.yield %i : index
    } else {
      scf.yield %zero : index
    }
    affine.store %v, %m[%i] : memref<4xindex>
  }
  return
}
