; Four threads add to counters of each width, of which the narrow ones share a word.
; One is guarded by a spin lock instead. The program prints them all.

%counters = type <{ i128, i64, double, i32, i32, i16, i8, i8, i8, i32 }>

@counters = global %counters zeroinitializer, align 16
@format = private constant [31 x i8] c"%d %d %d %d %d %d %d %d %d %d\0A\00"

declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare i32 @sched_yield()
declare i32 @printf(ptr, ...)

define internal ptr @count(ptr %wide) {
entry:
  %long = getelementptr %counters, ptr %wide, i32 0, i32 1
  %double = getelementptr %counters, ptr %wide, i32 0, i32 2
  %int = getelementptr %counters, ptr %wide, i32 0, i32 3
  %guarded = getelementptr %counters, ptr %wide, i32 0, i32 4
  %short = getelementptr %counters, ptr %wide, i32 0, i32 5
  %byte = getelementptr %counters, ptr %wide, i32 0, i32 6
  %lock = getelementptr %counters, ptr %wide, i32 0, i32 7
  %wrapping = getelementptr %counters, ptr %wide, i32 0, i32 8
  %misaligned = getelementptr %counters, ptr %wide, i32 0, i32 9
  br label %round
round:
  %i = phi i32 [ 0, %entry ], [ %next, %locked ]
  atomicrmw add ptr %wide, i128 1 monotonic, align 16
  atomicrmw sub ptr %long, i64 -1 seq_cst, align 8
  atomicrmw fadd ptr %double, double 1.0 monotonic, align 8
  atomicrmw add ptr %int, i32 1 monotonic, align 4
  atomicrmw add ptr %short, i16 1 monotonic, align 2
  atomicrmw add ptr %byte, i8 1 monotonic, align 1
  atomicrmw uinc_wrap ptr %wrapping, i8 250 monotonic, align 1
  atomicrmw add ptr %misaligned, i32 1 monotonic, align 1
  br label %spin
spin:
  %pair = cmpxchg ptr %lock, i8 0, i8 1 acquire monotonic, align 1
  %taken = extractvalue { i8, i1 } %pair, 1
  br i1 %taken, label %locked, label %yield
yield:
  call i32 @sched_yield()
  br label %spin
locked:
  %old = load i32, ptr %guarded
  %new = add i32 %old, 1
  store i32 %new, ptr %guarded
  store atomic i8 0, ptr %lock release, align 1
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 250000
  br i1 %again, label %round, label %done
done:
  ret ptr null
}

define i32 @main() {
entry:
  %threads = alloca [4 x i64]
  br label %start
start:
  %i = phi i32 [ 0, %entry ], [ %i.next, %start ]
  %new = getelementptr i64, ptr %threads, i32 %i
  call i32 @pthread_create(ptr %new, ptr null, ptr @count, ptr @counters)
  %i.next = add i32 %i, 1
  %started = icmp eq i32 %i.next, 4
  br i1 %started, label %join, label %start
join:
  %j = phi i32 [ 0, %start ], [ %j.next, %join ]
  %old = getelementptr i64, ptr %threads, i32 %j
  %thread = load i64, ptr %old
  call i32 @pthread_join(i64 %thread, ptr null)
  %j.next = add i32 %j, 1
  %joined = icmp eq i32 %j.next, 4
  br i1 %joined, label %print, label %join
print:
  %all = load %counters, ptr @counters
  %wide = extractvalue %counters %all, 0
  %wide.32 = trunc i128 %wide to i32
  %long = extractvalue %counters %all, 1
  %long.32 = trunc i64 %long to i32
  %double = extractvalue %counters %all, 2
  %double.32 = fptosi double %double to i32
  %int = extractvalue %counters %all, 3
  %guarded = extractvalue %counters %all, 4
  %short = extractvalue %counters %all, 5
  %short.32 = zext i16 %short to i32
  %byte = extractvalue %counters %all, 6
  %byte.32 = zext i8 %byte to i32
  %lock = extractvalue %counters %all, 7
  %lock.32 = zext i8 %lock to i32
  %wrapping = extractvalue %counters %all, 8
  %wrapping.32 = zext i8 %wrapping to i32
  %misaligned = extractvalue %counters %all, 9
  call i32 (ptr, ...) @printf(ptr @format, i32 %wide.32, i32 %long.32, i32 %double.32, i32 %int, i32 %guarded,
    i32 %short.32, i32 %byte.32, i32 %lock.32, i32 %wrapping.32, i32 %misaligned)
  ret i32 0
}
