; passes: instsimplify

; has: ret i8 %x
define i8 @identities(i8 %x, i8 %y) {
  %sum = add i8 %x, %y
  %back = sub i8 %sum, %y
  %r = mul i8 1, %back
  ret i8 %r
}

; unchanged
define i8 @builds_nothing(i8 %x) {
  %r = mul i8 %x, 4
  ret i8 %r
}
