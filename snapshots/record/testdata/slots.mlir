// --mem2reg --canonicalize
func.func @count(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %slot = memref.alloca() : memref<i32> loc("count.c":2:7)
  memref.store %one, %slot[] : memref<i32>
  cf.br ^test
^test:
  %now = memref.load %slot[] : memref<i32> loc(fused["count.c":3:3, "inlined"])
  %more = arith.cmpi slt, %now, %n : i32
  cf.cond_br %more, ^body, ^done
^body:
  %next = arith.addi %now, %one : i32
  memref.store %next, %slot[] : memref<i32>
  cf.br ^test
^done:
  return %now : i32
}
