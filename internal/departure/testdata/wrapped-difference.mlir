// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%x: index, %y: index) -> i1 {
  %zero = index.constant 0
  %d = index.sub %x, %y
  %r = index.cmp ugt(%d, %zero)
  return %r : i1
}
