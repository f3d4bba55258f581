; False alarm: the guest's heap does not own the buffers of an input, so freeing one counted as a crash.
define void @f(ptr %p) {
  call void @free(ptr %p)
  ret void
}

declare void @free(ptr)
