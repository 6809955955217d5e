// FLAGS: --test-vector-warp-distribute=propagate-distribution
// SHOWN BY: check
func.func @f(%lane: index, %m: memref<vector<3xi32>>) -> (i32) {
  %r = gpu.warp_execute_on_lane_0(%lane)[3] -> (i32) {
    %v = memref.load %m[] : memref<vector<3xi32>>
    %sum = vector.reduction <add>, %v : vector<3xi32> into i32
    gpu.yield %sum : i32
  }
  return %r : i32
}
