// --warp-distribute="distribute-transfer-write propagate-distribution rewrite-warp-ops-to-scf-if"
func.func @scale(%lane: index, %out: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  gpu.warp_execute_on_lane_0(%lane)[32] {
    %x = "my.source"() : () -> vector<64xf32>
    %sum = vector.reduction <add>, %x : vector<64xf32> into f32
    %all = vector.broadcast %sum : f32 to vector<64xf32>
    %r = arith.divf %x, %all : vector<64xf32>
    vector.transfer_write %r, %out[%c0] {in_bounds = [true]} : vector<64xf32>, memref<64xf32>
  }
  return
}
