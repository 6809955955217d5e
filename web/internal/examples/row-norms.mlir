// Each block sums the squares of one row. At first its thread 0 does all the work.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @row_norms(%rows: memref<4x128xf32>, %norms: memref<4xf32>) kernel {
      %c0 = arith.constant 0 : index
      %pad = arith.constant 0.0 : f32
      %lane = gpu.thread_id x
      %row = gpu.block_id x
      gpu.warp_execute_on_lane_0(%lane)[32] {
        %x = vector.transfer_read %rows[%row, %c0], %pad {in_bounds = [true]} : memref<4x128xf32>, vector<128xf32>
        %squares = arith.mulf %x, %x : vector<128xf32>
        %sum = vector.reduction <add>, %squares : vector<128xf32> into f32
        %one = vector.broadcast %sum : f32 to vector<1xf32>
        vector.transfer_write %one, %norms[%row] {in_bounds = [true]} : vector<1xf32>, memref<4xf32>
      }
      gpu.return
    }
  }
}
