; passes: ipsccp,globalopt,instsimplify,dce,globaldce

@table = internal global [2 x i8] [i8 3, i8 4]
@counter = internal global i8 0

define internal i8 @lookup(i64 %i, i8 %x) noinline {
  %element = getelementptr i8, ptr @table, i64 %i
  %found = load i8, ptr %element
  %r = add i8 %found, %x
  ret i8 %r
}

; fires: argument
; fires: constant
; fires: remove
; module-has: add i8 4, %x
; module-not: @table
define i8 @constant_table(i8 %x) {
  %a = call i8 @lookup(i64 1, i8 %x)
  %b = call i8 @lookup(i64 1, i8 %a)
  ret i8 %b
}

; module-has: @counter = internal global
define i8 @written_variable(i8 %x) {
  %old = load i8, ptr @counter
  store i8 %x, ptr @counter
  ret i8 %old
}
