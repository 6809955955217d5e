#stride = affine_map<(d0)[s0] -> (d0 * 2 + s0)>
func.func private @sink(memref<?xf32>, index)
func.func @fill(%m: memref<?xf32>, %n: index, %flag: i1) -> (f32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %same = arith.addi %n, %c0 : index
  %sum:2 = scf.for %i = %c0 to %same step %c1 iter_args(%acc = %zero, %last = %c0) -> (f32, index) {
    %at = affine.apply #stride(%i)[%n]
    %x = affine.load %m[symbol(%n) + 3] : memref<?xf32>
    %y = scf.if %flag -> f32 {
      %square = arith.mulf %x, %x : f32
      scf.yield %square : f32
    } else {
      scf.yield %x : f32
    }
    memref.store %y, %m[%at] : memref<?xf32>
    %next = arith.addf %acc, %y : f32
    scf.yield %next, %at : f32, index
  }
  %dead = scf.if %flag -> index {
    scf.yield %c0 : index
  } else {
    %twice = arith.addi %n, %n : index
    scf.yield %twice : index
  }
  call @sink(%m, %sum#1) : (memref<?xf32>, index) -> ()
  return %sum#0, %sum#1 : f32, index
}
func.func private @double(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %r = arith.muli %x, %two : i32
  return %r : i32
}
func.func @calls(%a: i32, %flag: i1) -> i32 {
  %once = call @double(%a) : (i32) -> i32
  %again = call @double(%a) : (i32) -> i32
  cf.cond_br %flag, ^left, ^join(%once, %a : i32, i32)
^left:
  cf.br ^join(%again, %a : i32, i32)
^join(%r: i32, %unused: i32):
  return %r : i32
}
