; The emulators have no memory at address zero, so this must not be run there.
define i8 @f() null_pointer_is_valid {
  %x = load volatile i8, ptr null
  ret i8 0
}
