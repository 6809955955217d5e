// FLAGS: --test-vector-warp-distribute=propagate-distribution
// SHOWN BY: comparison
func.func @f(%lane: index) -> (index) {
  %r = gpu.warp_execute_on_lane_0(%lane)[4] -> (index) {
    gpu.yield %lane : index
  }
  return %r : index
}
