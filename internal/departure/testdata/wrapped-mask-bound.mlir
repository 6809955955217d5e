// FLAGS: --canonicalize
// SHOWN BY: check
func.func @f(%n: index) -> vector<2xi1> {
  %mask = vector.create_mask %n : vector<4xi1>
  %r = vector.extract_strided_slice %mask {offsets = [2], sizes = [2], strides = [1]} : vector<4xi1> to vector<2xi1>
  return %r : vector<2xi1>
}
