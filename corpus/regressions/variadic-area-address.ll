; Where the unnamed arguments lie is the calling convention's affair, but their address was expected to be aligned to 16.
target datalayout = "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"
target triple = "mipsisa32r6-unknown-linux-gnu"

@kept = global ptr null

declare void @observe(ptr)

define ptr @cursor(i2 %way, ...) {
  %list = alloca ptr, align 4
  call void @llvm.va_start.p0(ptr %list)
  %next = load ptr, ptr %list, align 4
  switch i2 %way, label %hidden [ i2 0, label %returned  i2 1, label %passed  i2 2, label %stored ]
returned:
  ret ptr %next
passed:
  call void @observe(ptr %next)
  br label %hidden
stored:
  store ptr %next, ptr @kept, align 4
  br label %hidden
hidden:
  ret ptr null
}

define i32 @low_bits(i1 %look, ...) {
  %list = alloca ptr, align 4
  call void @llvm.va_start.p0(ptr %list)
  br i1 %look, label %seen, label %hidden
seen:
  %next = load ptr, ptr %list, align 4
  %address = ptrtoint ptr %next to i32
  %low = and i32 %address, 15
  ret i32 %low
hidden:
  ret i32 0
}
