// FLAGS: --test-vector-warp-distribute=rewrite-warp-ops-to-scf-if
// SHOWN BY: check
func.func @f(%lane: index, %x: i32) -> (vector<[1]xi32>) {
  %r = gpu.warp_execute_on_lane_0(%lane)[4] -> (vector<[1]xi32>) {
    %v = vector.broadcast %x : i32 to vector<[4]xi32>
    gpu.yield %v : vector<[4]xi32>
  }
  return %r : vector<[1]xi32>
}
