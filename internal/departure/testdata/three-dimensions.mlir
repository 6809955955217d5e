// FLAGS: --test-vector-warp-distribute=propagate-distribution
// SHOWN BY: check
func.func @f(%lane: index, %m: memref<2x2x2xi32>, %x: i32) -> (vector<1x1x1xi32>) {
  %zero = arith.constant 0 : index
  %r = gpu.warp_execute_on_lane_0(%lane)[8] -> (vector<1x1x1xi32>) {
    %v = vector.transfer_read %m[%zero, %zero, %zero], %x : memref<2x2x2xi32>, vector<2x2x2xi32>
    gpu.yield %v : vector<2x2x2xi32>
  }
  return %r : vector<1x1x1xi32>
}
