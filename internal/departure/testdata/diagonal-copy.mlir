// FLAGS: --canonicalize
// SHOWN BY: check
#diagonal = affine_map<(i) -> (i, i)>
func.func @f(%from: tensor<2x2xi32>, %to: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]}
      ins(%from : tensor<2x2xi32>) outs(%to : tensor<2x2xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
