// A tile of 4 rows by 32 columns: each lane ends up with one column.
func.func @add_tiles(%lane: index, %a: memref<4x32xf32>, %b: memref<4x32xf32>) -> vector<4x1xf32> {
  %column = gpu.warp_execute_on_lane_0(%lane)[32] -> (vector<4x1xf32>) {
    %c0 = arith.constant 0 : index
    %pad = arith.constant 0.0 : f32
    %left = vector.transfer_read %a[%c0, %c0], %pad {in_bounds = [true, true]} : memref<4x32xf32>, vector<4x32xf32>
    %right = vector.transfer_read %b[%c0, %c0], %pad {in_bounds = [true, true]} : memref<4x32xf32>, vector<4x32xf32>
    %sum = arith.addf %left, %right : vector<4x32xf32>
    gpu.yield %sum : vector<4x32xf32>
  }
  return %column : vector<4x1xf32>
}
