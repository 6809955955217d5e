// FLAGS: --canonicalize
// SHOWN BY: comparison
// With %i equal to %j this gives 0, even if %x is poison.
func.func @f(%x: i8, %i: index, %j: index) -> i8 {
  %frozen = tensor.generate {
  ^bb0(%k: index):
    %element = llvm.freeze %x : i8
    tensor.yield %element : i8
  } : tensor<2xi8>
  %a = tensor.extract %frozen[%i] : tensor<2xi8>
  %b = tensor.extract %frozen[%j] : tensor<2xi8>
  %difference = arith.subi %a, %b : i8
  return %difference : i8
}
