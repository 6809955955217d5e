// FLAGS: --canonicalize
// SHOWN BY: comparison
func.func @f(%x: index, %y: index) -> (index, index) {
  %p:3 = affine.delinearize_index %x into (8, 4, 2) : index, index, index
  %r = affine.linearize_index [%p#0, %p#1, %y] by (2, 4, 16) : index
  return %r, %p#0 : index, index
}
