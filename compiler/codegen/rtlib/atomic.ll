; Atomic operations, for one thread: every ordering is ignored.
{{$size := .Size}}{{$updates := .Updates}}
define void @__sync_synchronize() {
  ret void
}

define void @__atomic_load({{$size}} %n, ptr %object, ptr %old, i32 %order) {
  call ptr @memcpy(ptr %old, ptr %object, {{$size}} %n) nobuiltin
  ret void
}

define void @__atomic_store({{$size}} %n, ptr %object, ptr %new, i32 %order) {
  call ptr @memcpy(ptr %object, ptr %new, {{$size}} %n) nobuiltin
  ret void
}

; The new and the old value may share their memory.
define void @__atomic_exchange({{$size}} %n, ptr %object, ptr %new, ptr %old, i32 %order) {
  {{- template "for each i" $size}}
  %object.at = getelementptr i8, ptr %object, {{$size}} %i
  %new.at = getelementptr i8, ptr %new, {{$size}} %i
  %old.at = getelementptr i8, ptr %old, {{$size}} %i
  %was = load i8, ptr %object.at
  %is = load i8, ptr %new.at
  store i8 %is, ptr %object.at
  store i8 %was, ptr %old.at
  br label %next
done:
  ret void
}

define zeroext i1 @__atomic_compare_exchange({{$size}} %n, ptr %object, ptr %expected, ptr %new, i32 %order, i32 %on.failure) {
  %difference = call i32 @memcmp(ptr %object, ptr %expected, {{$size}} %n) nobuiltin
  %same = icmp eq i32 %difference, 0
  %to = select i1 %same, ptr %object, ptr %expected
  %from = select i1 %same, ptr %new, ptr %object
  call ptr @memcpy(ptr %to, ptr %from, {{$size}} %n) nobuiltin
  ret i1 %same
}
{{range $n := .Atomics}}{{$T := print "i" (times $n 8)}}
define {{result $T}} @__atomic_load_{{$n}}(ptr %object, i32 %order) {
  %old = load {{$T}}, ptr %object
  ret {{$T}} %old
}

define void @__atomic_store_{{$n}}(ptr %object, {{$T}} %new, i32 %order) {
  store {{$T}} %new, ptr %object
  ret void
}

define {{result $T}} @__sync_lock_test_and_set_{{$n}}(ptr %object, {{$T}} %new) {
  %old = load {{$T}}, ptr %object
  store {{$T}} %new, ptr %object
  ret {{$T}} %old
}

define {{result $T}} @__atomic_exchange_{{$n}}(ptr %object, {{$T}} %new, i32 %order) {
  %old = call {{$T}} @__sync_lock_test_and_set_{{$n}}(ptr %object, {{$T}} %new)
  ret {{$T}} %old
}

define {{result $T}} @__sync_val_compare_and_swap_{{$n}}(ptr %object, {{$T}} %expected, {{$T}} %new) {
  %old = load {{$T}}, ptr %object
  %same = icmp eq {{$T}} %old, %expected
  %kept = select i1 %same, {{$T}} %new, {{$T}} %old
  store {{$T}} %kept, ptr %object
  ret {{$T}} %old
}

define zeroext i1 @__atomic_compare_exchange_{{$n}}(ptr %object, ptr %expected.at, {{$T}} %new, i32 %order, i32 %on.failure) {
  %expected = load {{$T}}, ptr %expected.at
  %old = call {{$T}} @__sync_val_compare_and_swap_{{$n}}(ptr %object, {{$T}} %expected, {{$T}} %new)
  store {{$T}} %old, ptr %expected.at
  %same = icmp eq {{$T}} %old, %expected
  ret i1 %same
}
{{range $updates}}
define {{result $T}} @__sync_fetch_and_{{.Name}}_{{$n}}(ptr %object, {{$T}} %x) {
  %old = load {{$T}}, ptr %object
{{- if .Keeps}}
  %keeps = icmp {{.Keeps}} {{$T}} %old, %x
  %new = select i1 %keeps, {{$T}} %old, {{$T}} %x
{{- else if eq .Name "nand"}}
  %both = and {{$T}} %old, %x
  %new = xor {{$T}} %both, -1
{{- else}}
  %new = {{.Name}} {{$T}} %old, %x
{{- end}}
  store {{$T}} %new, ptr %object
  ret {{$T}} %old
}
{{if not .Keeps}}
define {{result $T}} @__atomic_fetch_{{.Name}}_{{$n}}(ptr %object, {{$T}} %x, i32 %order) {
  %old = call {{$T}} @__sync_fetch_and_{{.Name}}_{{$n}}(ptr %object, {{$T}} %x)
  ret {{$T}} %old
}
{{end}}{{end}}{{end}}
