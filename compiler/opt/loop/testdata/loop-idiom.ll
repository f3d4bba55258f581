; passes: loop-idiom,indvars

; fires: memset
; not: br i1
define void @fills(ptr %p, i2 %start, i2 %end) {
entry:
  %from = zext i2 %start to i64
  %n = zext i2 %end to i64
  br label %loop
loop:
  %i = phi i64 [ %from, %entry ], [ %next, %loop ]
  %element = getelementptr i16, ptr %p, i64 %i
  store i16 257, ptr %element
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; fires: memcpy
define void @copies(ptr noalias %to, ptr %from) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr i16, ptr %from, i64 %i
  %x = load i16, ptr %source
  %element = getelementptr i16, ptr %to, i64 %i
  store i16 %x, ptr %element
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; unchanged
define void @arrays_may_overlap(ptr %to, ptr %from) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr i16, ptr %from, i64 %i
  %x = load i16, ptr %source
  %element = getelementptr i16, ptr %to, i64 %i
  store i16 %x, ptr %element
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; unchanged
define void @leaves_gaps(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i16, ptr %p, i64 %i
  store i8 0, ptr %element
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
