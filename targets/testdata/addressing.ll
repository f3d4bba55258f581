@table = internal global [8 x i32] [i32 3, i32 1, i32 4, i32 1, i32 5, i32 9, i32 2, i32 6]

; fires x86_64: codegen/fold-address
; has x86_64: +4*
define i32 @indexed(i64 %i) {
  %j = and i64 %i, 3
  %k = add i64 %j, 2
  %p = getelementptr i32, ptr @table, i64 %k
  %r = load i32, ptr %p
  ret i32 %r
}

; fires x86_64: codegen/fold-load
define i32 @load_as_operand(ptr %p, i32 %x) {
  %a = load i32, ptr %p
  %r = sub i32 %x, %a
  ret i32 %r
}

; holds: codegen/fold-load
define i32 @load_before_store(ptr %p, ptr %q, i32 %x) {
  %a = load i32, ptr %p
  store i32 0, ptr %q
  %r = sub i32 %x, %a
  ret i32 %r
}

; fires x86_64: x86_64/operate-in-memory
define void @increment(ptr %p) {
  %a = load i64, ptr %p
  %b = add i64 %a, 5
  store i64 %b, ptr %p
  ret void
}

; holds: x86_64/operate-in-memory
define void @subtract_from(ptr %p, i64 %x) {
  %a = load i64, ptr %p
  %b = sub i64 %x, %a
  store i64 %b, ptr %p
  ret void
}

; fires x86_64: x86_64/lea
define i32 @scaled_sum(i32 %x, i32 %y) {
  %a = shl i32 %y, 2
  %b = add i32 %x, %a
  %r = add i32 %b, 12
  ret i32 %r
}

; fires x86_64: x86_64/free-zext
define i64 @zext_of_sum(i32 %x, i32 %y) {
  %a = add i32 %x, %y
  %r = zext i32 %a to i64
  ret i64 %r
}

; holds: x86_64/free-zext
define i64 @zext_of_parameter(i32 %x) {
  %r = zext i32 %x to i64
  ret i64 %r
}

define i64 @wide_immediates(i64 %x) {
  %a = add i64 %x, 2147483648
  %b = and i64 %a, 4294967040
  %c = xor i64 %b, -9223372036854773760
  %r = mul i64 %c, 2048
  ret i64 %r
}
