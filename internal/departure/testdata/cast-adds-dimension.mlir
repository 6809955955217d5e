// FLAGS: --test-vector-warp-distribute=propagate-distribution
// SHOWN BY: verifier
func.func @f(%lane: index, %m: memref<vector<8xi32>>) -> (vector<1x2xi32>) {
  %r = gpu.warp_execute_on_lane_0(%lane)[4] -> (vector<1x2xi32>) {
    %v = memref.load %m[] : memref<vector<8xi32>>
    %rows = vector.shape_cast %v : vector<8xi32> to vector<4x2xi32>
    gpu.yield %rows : vector<4x2xi32>
  }
  return %r : vector<1x2xi32>
}
