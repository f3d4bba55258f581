; The functions of <string.h> that code generators call by themselves.
{{$size := .Size}}
define ptr @memcpy(ptr %to, ptr %from, {{$size}} %n) {
  {{- template "for each i" $size}}
  %source = getelementptr i8, ptr %from, {{$size}} %i
  %target = getelementptr i8, ptr %to, {{$size}} %i
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  br label %next
done:
  ret ptr %to
}

define ptr @memmove(ptr %to, ptr %from, {{$size}} %n) {
  {{- template "for each i" $size}}
  %upward = icmp ugt ptr %to, %from
  %mirrored = sub {{$size}} %n, %i.next
  %index = select i1 %upward, {{$size}} %mirrored, {{$size}} %i
  %source = getelementptr i8, ptr %from, {{$size}} %index
  %target = getelementptr i8, ptr %to, {{$size}} %index
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  br label %next
done:
  ret ptr %to
}

define ptr @memset(ptr %to, i32 %value, {{$size}} %n) {
  {{- template "for each i" $size}}
  %target = getelementptr i8, ptr %to, {{$size}} %i
  %byte = trunc i32 %value to i8
  store i8 %byte, ptr %target
  br label %next
done:
  ret ptr %to
}

define signext i32 @memcmp(ptr %left, ptr %right, {{$size}} %n) {
  {{- template "for each i" $size}}
  %left.at = getelementptr i8, ptr %left, {{$size}} %i
  %right.at = getelementptr i8, ptr %right, {{$size}} %i
  %l = load i8, ptr %left.at
  %r = load i8, ptr %right.at
  %same = icmp eq i8 %l, %r
  br i1 %same, label %next, label %differ
differ:
  %l.wide = zext i8 %l to i32
  %r.wide = zext i8 %r to i32
  %order = sub i32 %l.wide, %r.wide
  ret i32 %order
done:
  ret i32 0
}

define signext i32 @bcmp(ptr %left, ptr %right, {{$size}} %n) {
  %order = call i32 @memcmp(ptr %left, ptr %right, {{$size}} %n) nobuiltin
  ret i32 %order
}

{{- define "for each i"}}
entry:
  br label %test
next:
  br label %test
test:
  %i = phi {{.}} [ 0, %entry ], [ %i.next, %next ]
  %i.next = add {{.}} %i, 1
  %finished = icmp eq {{.}} %i, %n
  br i1 %finished, label %done, label %body
body:
{{- end}}
