func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefI8(memref<*xi8>) attributes {llvm.emit_c_interface}
func.func private @printMemrefF16(memref<*xf16>) attributes {llvm.emit_c_interface}
func.func private @printMemref1dF32(memref<?xf32>) attributes {llvm.emit_c_interface}
func.func private @printMemrefShapeF32(memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @printMemrefVector4x4xf32(memref<?x?xvector<4x4xf32>>) attributes {llvm.emit_c_interface}
func.func private @verifyMemRefF32(memref<*xf32>,memref<*xf32>) -> i64 attributes {llvm.emit_c_interface}
memref.global @a : memref<2x2xf32> = dense<[[0xFFC00000,0x7FC00000],[0xFF800000,1.0e10]]>
memref.global @b : memref<3xf32> = dense<[-0.0,123456.7,1.0e-5]>
memref.global @b2 : memref<3xf32> = dense<[-0.0,3.7,1.0e-5]>
memref.global @c : memref<2xi8> = dense<[65,66]>
memref.global @d : memref<f16> = dense<1.1>
func.func @main() {
  %a = memref.get_global @a : memref<2x2xf32>
  %ua = memref.cast %a : memref<2x2xf32> to memref<*xf32>
  call @printMemrefF32(%ua) : (memref<*xf32>) -> ()
  call @printMemrefShapeF32(%ua) : (memref<*xf32>) -> ()
  %b = memref.get_global @b : memref<3xf32>
  %db = memref.cast %b : memref<3xf32> to memref<?xf32>
  call @printMemref1dF32(%db) : (memref<?xf32>) -> ()
  %c = memref.get_global @c : memref<2xi8>
  %uc = memref.cast %c : memref<2xi8> to memref<*xi8>
  call @printMemrefI8(%uc) : (memref<*xi8>) -> ()
  %d = memref.get_global @d : memref<f16>
  %ud = memref.cast %d : memref<f16> to memref<*xf16>
  call @printMemrefF16(%ud) : (memref<*xf16>) -> ()
  %e = memref.alloc() : memref<1x1xvector<4x4xf32>>
  %z = arith.constant 0 : index
  %k = arith.constant dense<2.0> : vector<4x4xf32>
  memref.store %k, %e[%z,%z] : memref<1x1xvector<4x4xf32>>
  %de = memref.cast %e : memref<1x1xvector<4x4xf32>> to memref<?x?xvector<4x4xf32>>
  call @printMemrefVector4x4xf32(%de) : (memref<?x?xvector<4x4xf32>>) -> ()
  %ub = memref.cast %b : memref<3xf32> to memref<*xf32>
  %b2 = memref.get_global @b2 : memref<3xf32>
  %ub2 = memref.cast %b2 : memref<3xf32> to memref<*xf32>
  %n = call @verifyMemRefF32(%ub, %ub2) : (memref<*xf32>,memref<*xf32>) -> i64
 vector.print %n : i64
  return
}
