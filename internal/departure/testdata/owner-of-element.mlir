// FLAGS: --test-vector-warp-distribute=propagate-distribution
// SHOWN BY: check
func.func @f(%lane: index, %m: memref<12xi32>, %pad: i32) -> (i32) {
  %zero = arith.constant 0 : index
  %r = gpu.warp_execute_on_lane_0(%lane)[4] -> (i32) {
    %row = vector.transfer_read %m[%zero], %pad : memref<12xi32>, vector<12xi32>
    %seventh = vector.extract %row[7] : i32 from vector<12xi32>
    gpu.yield %seventh : i32
  }
  return %r : i32
}
