func.func @main() {
  %floats = arith.constant dense<[[0xFFC00000, 0x7FC00000], [0xFF800000, 1.0e10], [-0.0, 0.00012345678]]> : vector<3x2xf32>
  vector.print %floats : vector<3x2xf32>
  vector.print %floats : vector<3x2xf32> punctuation <comma>
  %alone = arith.constant dense<-1> : vector<index>
  vector.print %alone : vector<index>
  vector.print str "text"
  %minus = arith.constant -1 : i8
  vector.print %minus : i8 punctuation <no_punctuation>
  vector.print punctuation <open>
  vector.print punctuation <close>
  %mask = vector.constant_mask [2] : vector<3xi1>
  vector.print %mask : vector<3xi1>
  %half = arith.constant 1.1 : f16
  vector.print %half : f16
  %small = arith.constant 0.15625 : f8E4M3FN
  vector.print %small : f8E4M3FN

  %zero = arith.constant 0 : index
  %row = memref.alloc() {alignment = 64} : memref<4xi32>
  %numbers = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  vector.store %numbers, %row[%zero] : memref<4xi32>, vector<4xi32>
  %some = arith.constant dense<[false, true, false, true]> : vector<4xi1>
  %others = arith.constant dense<-7> : vector<4xi32>
  %offsets = arith.constant dense<[3, 2, 1, 0]> : vector<4xi32>
  %masked = vector.maskedload %row[%zero], %some, %others : memref<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %masked : vector<4xi32>
  %expanded = vector.expandload %row[%zero], %some, %others : memref<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %expanded : vector<4xi32>
  %gathered = vector.gather %row[%zero] [%offsets], %some, %others
    : memref<4xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %gathered : vector<4xi32>
  vector.compressstore %row[%zero], %some, %numbers : memref<4xi32>, vector<4xi1>, vector<4xi32>
  %cast = vector.type_cast %row : memref<4xi32> to memref<vector<4xi32>>
  %all = memref.load %cast[] : memref<vector<4xi32>>
  vector.print %all : vector<4xi32>
  return
}
