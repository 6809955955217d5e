// FLAGS: --test-vector-warp-distribute=propagate-distribution
// SHOWN BY: check
func.func @f(%lane: index) -> (vector<4xindex>) {
  %r = gpu.warp_execute_on_lane_0(%lane)[4] -> (vector<4xindex>) {
    %v = vector.step : vector<4xindex>
    gpu.yield %v : vector<4xindex>
  }
  return %r : vector<4xindex>
}
