; has ppc64le: lwarx
; has mips32r6: ll $
define i32 @updates(i32 %x, i32 %y) {
  %p = alloca i32
  store atomic i32 %x, ptr %p release, align 4
  %a = atomicrmw sub ptr %p, i32 %y seq_cst
  %b = atomicrmw xor ptr %p, i32 %a monotonic
  %c = atomicrmw xchg ptr %p, i32 %y acquire
  %d = load atomic i32, ptr %p acquire, align 4
  %e = mul i32 %b, %c
  %r = sub i32 %e, %d
  ret i32 %r
}

; has ppc64le: stdcx.
define { ptr, i1, ptr } @exchange(ptr %x, i1 %same) {
  %p = alloca ptr
  store ptr %x, ptr %p
  %next = getelementptr i8, ptr %x, i32 1
  %expected = select i1 %same, ptr %x, ptr %next
  %pair = cmpxchg ptr %p, ptr %expected, ptr null seq_cst seq_cst
  %old = extractvalue { ptr, i1 } %pair, 0
  %stored = extractvalue { ptr, i1 } %pair, 1
  %now = load ptr, ptr %p
  %a = insertvalue { ptr, i1, ptr } poison, ptr %old, 0
  %b = insertvalue { ptr, i1, ptr } %a, i1 %stored, 1
  %r = insertvalue { ptr, i1, ptr } %b, ptr %now, 2
  ret { ptr, i1, ptr } %r
}
