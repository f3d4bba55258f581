; This is valid only where pointers have 64 bits. On MIPS32 the verifier's complaint was blamed on the passes.
define ptr @f(ptr %p, i64 %mask) {
  %same = add i64 %mask, 0
  %q = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -16)
  ret ptr %q
}
