// FLAGS: --test-vector-warp-distribute=propagate-distribution
// SHOWN BY: check
func.func @f(%lane: index, %m: memref<4xi32>, %x: i32) -> (vector<1xi32>) {
  %zero = arith.constant 0 : index
  %r = gpu.warp_execute_on_lane_0(%lane)[4] -> (vector<1xi32>) {
    %all = vector.broadcast %x : i32 to vector<4xi32>
    vector.transfer_write %all, %m[%zero] : vector<4xi32>, memref<4xi32>
    %v = vector.transfer_read %m[%zero], %x : memref<4xi32>, vector<4xi32>
    gpu.yield %v : vector<4xi32>
  }
  return %r : vector<1xi32>
}
