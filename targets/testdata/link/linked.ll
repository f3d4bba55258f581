; What only a real linker checks: the GOT, each size of page offset, a jump table, calls, a weak symbol
; and a thread-local one. The result is 42.

@missing = extern_weak global i32
@preemptible = global i64 30
@own = thread_local global i32 0
@bytes = internal global [5000 x i8] zeroinitializer

define internal i32 @pick(i32 %x) noinline {
  switch i32 %x, label %other [ i32 1, label %one  i32 2, label %two  i32 3, label %three  i32 4, label %four ]
one:
  ret i32 9
two:
  ret i32 7
three:
  ret i32 5
four:
  ret i32 3
other:
  ret i32 0
}

define i32 @scale(half %h, float %f, double %d, <4 x i32> %v) noinline {
  %a = fptosi half %h to i32
  %b = fptosi float %f to i32
  %c = fptosi double %d to i32
  %e = extractelement <4 x i32> %v, i32 2
  %ab = add i32 %a, %b
  %ce = add i32 %c, %e
  %sum = sub i32 %ab, %ce
  %r = tail call i32 @pick(i32 %sum)
  ret i32 %r
}

define i32 @main() {
  store i8 5, ptr getelementptr (i8, ptr @bytes, i64 4999)
  %byte = load volatile i8, ptr getelementptr (i8, ptr @bytes, i64 4999)
  %wide = load i64, ptr @preemptible
  %picked = call i32 @scale(half 0xH5679, float 1234.5, double 1300.1, <4 x i32> <i32 1, i32 2, i32 35, i32 4>)
  %extended = zext i8 %byte to i32
  store volatile i32 %extended, ptr @own
  %a = load volatile i32, ptr @own
  %b = trunc i64 %wide to i32
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %picked
  %absent = icmp eq ptr @missing, null
  %r = select i1 %absent, i32 %sum, i32 1
  ret i32 %r
}
