; A variable of unknown size had none in the emulator, so its neighbours' bytes passed for its own.
@table = external global [0 x i8]

define i8 @f() {
  %at = getelementptr i8, ptr @table, i64 3
  %x = load i8, ptr %at
  store i8 1, ptr %at
  ret i8 %x
}
