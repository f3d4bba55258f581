; PowerPC and MIPS complemented the wrong operand of an xor of two constants.
define i32 @f() {
  %r = xor i32 0, -1
  ret i32 %r
}
