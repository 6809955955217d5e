// FLAGS: --test-vector-warp-distribute=hoist-uniform
// SHOWN BY: comparison
func.func @f(%lane: index, %x: index) -> (index) {
  %one = arith.constant 1 : index
  %d = arith.subi %one, %lane : index
  %r = gpu.warp_execute_on_lane_0(%lane)[4] -> (index) {
    %q = arith.divui %x, %d : index
    gpu.yield %q : index
  }
  return %r : index
}
