// Softmax over 64 floats, written for lane 0 alone. Distribution gives each of the 32 lanes two of them.
func.func @softmax(%lane: index, %in: memref<64xf32>, %out: memref<64xf32>) {
  gpu.warp_execute_on_lane_0(%lane)[32] {
    %c0 = arith.constant 0 : index
    %pad = arith.constant 0.0 : f32
    %x = vector.transfer_read %in[%c0], %pad {in_bounds = [true]} : memref<64xf32>, vector<64xf32>
    %e = math.exp %x : vector<64xf32>
    %sum = vector.reduction <add>, %e : vector<64xf32> into f32
    %all = vector.broadcast %sum : f32 to vector<64xf32>
    %r = arith.divf %e, %all : vector<64xf32>
    vector.transfer_write %r, %out[%c0] {in_bounds = [true]} : vector<64xf32>, memref<64xf32>
  }
  return
}
