// FLAGS: --test-vector-warp-distribute=propagate-distribution
// SHOWN BY: verifier
func.func @f(%lane: index, %m: memref<vector<4xi32>>) -> (vector<4xi32>, vector<1xi32>) {
  %r:2 = gpu.warp_execute_on_lane_0(%lane)[4] -> (vector<4xi32>, vector<1xi32>) {
    %v = memref.load %m[] : memref<vector<4xi32>>
    %twice = arith.addi %v, %v : vector<4xi32>
    gpu.yield %v, %twice : vector<4xi32>, vector<4xi32>
  }
  return %r#0, %r#1 : vector<4xi32>, vector<1xi32>
}
