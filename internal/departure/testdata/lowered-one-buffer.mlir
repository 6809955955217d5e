// FLAGS: --test-vector-warp-distribute=rewrite-warp-ops-to-scf-if
// SHOWN BY: check
func.func @f(%lane: index, %x: i32, %y: i32) -> (i32, i32) {
  %r:2 = gpu.warp_execute_on_lane_0(%lane)[4] -> (i32, i32) {
    %sum = arith.addi %x, %y : i32
    %product = arith.muli %x, %y : i32
    gpu.yield %sum, %product : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}
