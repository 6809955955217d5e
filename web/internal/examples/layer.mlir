// A dense layer with a ReLU, as a frontend writes it: sizes are dynamic, and the weights are transposed twice.
#each = affine_map<(row, column) -> (row, column)>
#bias = affine_map<(row, column) -> (column)>
func.func @layer(%x: tensor<2x4xf32>, %weights: tensor<4x3xf32>, %bias: tensor<3xf32>) -> tensor<2x3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %input = tensor.cast %x : tensor<2x4xf32> to tensor<?x?xf32>

  %e34 = tensor.empty() : tensor<3x4xf32>
  %stored = linalg.transpose ins(%weights : tensor<4x3xf32>) outs(%e34 : tensor<3x4xf32>) permutation = [1, 0]
  %e43 = tensor.empty() : tensor<4x3xf32>
  %w = linalg.transpose ins(%stored : tensor<3x4xf32>) outs(%e43 : tensor<4x3xf32>) permutation = [1, 0]

  %rows = tensor.dim %input, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %w, %c1 : tensor<4x3xf32>
  %empty = tensor.empty(%rows, %columns) : tensor<?x?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x?xf32>) -> tensor<?x?xf32>
  %product = linalg.matmul ins(%input, %w : tensor<?x?xf32>, tensor<4x3xf32>)
      outs(%zeros : tensor<?x?xf32>) -> tensor<?x?xf32>

  %relu = linalg.generic {indexing_maps = [#each, #bias, #each], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : tensor<?x?xf32>, tensor<3xf32>) outs(%empty : tensor<?x?xf32>) {
  ^bb0(%p: f32, %b: f32, %unused: f32):
    %sum = arith.addf %p, %b : f32
    %positive = arith.maximumf %sum, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<?x?xf32>
  %result = tensor.cast %relu : tensor<?x?xf32> to tensor<2x3xf32>
  return %result : tensor<2x3xf32>
}
