; What only a real linker and C library exercise: the GOT, relocated data, a constructor, an alias, a weak symbol,
; a thread-local variable.

@stdout = external global ptr
@missing = extern_weak global i32
@format = private constant [16 x i8] c"%s %d %.1f %d\0A\00\00"
@first = private constant [4 x i8] c"one\00"
@second = private constant [4 x i8] c"two\00"
@names = constant [2 x ptr] [ptr @first, ptr @second]
@near = internal constant [2 x i32] [i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @second to i64), i64 ptrtoint (ptr @near to i64)) to i32)]
@counts = internal global [2 x i32] zeroinitializer
@own = thread_local global [2 x i32] [i32 1, i32 3]
@count = alias i32, getelementptr (i32, ptr @counts, i64 1)
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]

declare i32 @fprintf(ptr, ptr, ...)

define internal void @start() {
  %own = call ptr @llvm.threadlocal.address(ptr @own)
  %second = getelementptr i32, ptr %own, i64 1
  %three = load i32, ptr %second
  %seven = add i32 %three, 4
  store i32 %seven, ptr @count
  ret void
}

define i32 @main() {
  %stream = load ptr, ptr @stdout
  %name = load ptr, ptr getelementptr (ptr, ptr @names, i64 1)
  %distance = load i32, ptr getelementptr (i32, ptr @near, i64 1)
  %same = getelementptr i8, ptr @near, i32 %distance
  %agree = icmp eq ptr %name, %same
  %absent = icmp eq ptr @missing, null
  %both = and i1 %agree, %absent
  %flag = zext i1 %both to i32
  %n = load i32, ptr getelementptr (i32, ptr @counts, i64 1)
  call i32 (ptr, ptr, ...) @fprintf(ptr %stream, ptr @format, ptr %name, i32 %n, double 2.5, i32 %flag)
  ret i32 0
}
