// Dense layers, the first on every other row, and a program that prints their result.
#rows = affine_map<(i, j) -> (i, j)>
#columns = affine_map<(i, j) -> (j)>

func.func private @printMemrefF32(tensor<*xf32>)

func.func @layer(%x: tensor<4x4xf32>, %weights: tensor<4x4xf32>, %bias: tensor<4xf32>) -> tensor<4x4xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  %product = scf.for %row = %c0 to %c4 step %c2 iter_args(%sum = %x) -> tensor<4x4xf32> {
    %rows = tensor.extract_slice %x[%row, 0] [1, 4] [1, 1] : tensor<4x4xf32> to tensor<1x4xf32>
    %tile = linalg.matmul ins(%rows, %weights : tensor<1x4xf32>, tensor<4x4xf32>) outs(%rows : tensor<1x4xf32>) -> tensor<1x4xf32>
    %next = tensor.insert_slice %tile into %sum[%row, 0] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<4x4xf32>
    scf.yield %next : tensor<4x4xf32>
  }
  %empty = tensor.empty() : tensor<4x4xf32>
  %active = linalg.generic {indexing_maps = [#rows, #columns, #rows], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : tensor<4x4xf32>, tensor<4xf32>) outs(%empty : tensor<4x4xf32>) {
  ^bb0(%p: f32, %b: f32, %unused: f32):
    %biased = arith.addf %p, %b : f32
    %positive = arith.maximumf %biased, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<4x4xf32>
  %squared = linalg.matmul ins(%active, %x : tensor<4x4xf32>, tensor<4x4xf32>) outs(%weights : tensor<4x4xf32>) -> tensor<4x4xf32>
  %result = linalg.add ins(%squared, %weights : tensor<4x4xf32>, tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %result : tensor<4x4xf32>
}

func.func @main() {
  %x = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [0.5, 0.0, -1.0, 2.0], [3.0, 1.0, 4.0, 1.0], [2.0, 7.0, 1.0, 8.0]]> : tensor<4x4xf32>
  %weights = arith.constant dense<0.25> : tensor<4x4xf32>
  %bias = arith.constant dense<[0.1, -0.2, 0.3, -9.0]> : tensor<4xf32>
  %y = call @layer(%x, %weights, %bias) : (tensor<4x4xf32>, tensor<4x4xf32>, tensor<4xf32>) -> tensor<4x4xf32>
  %all = tensor.cast %y : tensor<4x4xf32> to tensor<*xf32>
  call @printMemrefF32(%all) : (tensor<*xf32>) -> ()
  return
}
