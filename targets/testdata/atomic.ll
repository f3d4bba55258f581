; has x86_64: lock xadd
; has x86_64: lock cmpxchg
; has riscv64: amoxor.w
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

; has x86_64: lock cmpxchg
; has riscv64: sc.d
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

; Each lane of a word, with its neighbours left alone.
; has x86_64: lock cmpxchg
; has aarch64: stlxr
; has riscv64: sc.w
; has ppc64le: stwcx.
; has mips32r6: sc $
define { i64, i8, i16, i8, i1 } @narrow(i64 %all, i3 %i, i2 %j, i8 %x, i16 %y, i1 %same) {
  %p = alloca i64, align 8
  store i64 %all, ptr %p
  %i.32 = zext i3 %i to i32
  %j.32 = zext i2 %j to i32
  %byte = getelementptr i8, ptr %p, i32 %i.32
  %short = getelementptr i16, ptr %p, i32 %j.32
  %a = atomicrmw add ptr %byte, i8 %x monotonic
  %b = atomicrmw min ptr %short, i16 %y acq_rel
  %sum = add i8 %a, %x
  %expected = select i1 %same, i8 %sum, i8 %x
  %pair = cmpxchg ptr %byte, i8 %expected, i8 -3 monotonic acquire
  %c = extractvalue { i8, i1 } %pair, 0
  %d = extractvalue { i8, i1 } %pair, 1
  %now = load i64, ptr %p
  %r0 = insertvalue { i64, i8, i16, i8, i1 } poison, i64 %now, 0
  %r1 = insertvalue { i64, i8, i16, i8, i1 } %r0, i8 %a, 1
  %r2 = insertvalue { i64, i8, i16, i8, i1 } %r1, i16 %b, 2
  %r3 = insertvalue { i64, i8, i16, i8, i1 } %r2, i8 %c, 3
  %r4 = insertvalue { i64, i8, i16, i8, i1 } %r3, i1 %d, 4
  ret { i64, i8, i16, i8, i1 } %r4
}

; The loops split a block that is a loop itself, and one with a late alloca.
define i64 @looped(i64 %x, i64 %y, i32 %z) {
entry:
  %p = alloca i64, align 8
  store i64 %x, ptr %p
  %first = atomicrmw nand ptr %p, i32 %z seq_cst
  %q = alloca i32
  store i32 %first, ptr %q
  br label %loop
loop:
  %sum = phi i64 [ 0, %entry ], [ %next, %loop ]
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %a = atomicrmw uinc_wrap ptr %p, i64 %y monotonic, align 8
  %b = atomicrmw udec_wrap ptr %p, i64 %a monotonic, align 8
  %c = atomicrmw usub_cond ptr %q, i32 %z release
  %d = atomicrmw usub_sat ptr %p, i32 %c acquire
  %e = atomicrmw sub ptr %p, i64 %sum seq_cst, align 8
  %f = atomicrmw or ptr %q, i32 %d seq_cst
  %g = atomicrmw and ptr %p, i32 %f seq_cst
  %both = xor i64 %b, %e
  %next = add i64 %sum, %both
  br i1 %again, label %loop, label %done
done:
  %now = load i64, ptr %p
  %r = xor i64 %next, %now
  ret i64 %r
}

define <2 x float> @floats(i16 %m, i16 %n) {
  %x = sitofp i16 %m to float
  %y = sitofp i16 %n to float
  %p = alloca <2 x float>, align 8
  store atomic <2 x float> <float 1.0, float 2.0>, ptr %p release, align 8
  %a = atomicrmw fadd ptr %p, float %x seq_cst
  %b = atomicrmw fmaximum ptr %p, float %y monotonic
  %v = insertelement <2 x float> <float 3.0, float poison>, float %b, i32 1
  %c = atomicrmw fsub ptr %p, <2 x float> %v monotonic, align 8
  %d = load atomic float, ptr %p acquire, align 4
  %r = insertelement <2 x float> %c, float %d, i32 1
  ret <2 x float> %r
}

; has: __atomic_compare_exchange
define i128 @wide(i128 %x, i128 %y, i1 %same) {
  %p = alloca i128, align 16
  store atomic i128 %x, ptr %p seq_cst, align 16
  %a = atomicrmw add ptr %p, i128 %y seq_cst, align 16
  %sum = add i128 %a, %y
  %expected = select i1 %same, i128 %sum, i128 %y
  %pair = cmpxchg ptr %p, i128 %expected, i128 %a seq_cst seq_cst, align 16
  %old = extractvalue { i128, i1 } %pair, 0
  %stored = extractvalue { i128, i1 } %pair, 1
  %now = load atomic i128, ptr %p seq_cst, align 16
  %difference = sub i128 %now, %old
  %r = select i1 %stored, i128 %difference, i128 %now
  ret i128 %r
}

; has: __atomic_compare_exchange
define i64 @misaligned(i64 %x, i16 %y) {
  %p = alloca i64, align 8
  store i64 %x, ptr %p
  %across = getelementptr i8, ptr %p, i32 3
  %a = atomicrmw xor ptr %across, i16 %y seq_cst, align 1
  store atomic i16 %a, ptr %p seq_cst, align 1
  %r = load i64, ptr %p
  ret i64 %r
}

; has x86_64: mfence
; has aarch64: stlr
; has riscv64: fence
; has ppc64le: sync
; has mips32r6: sync
define i32 @sequential(i8 %x) {
  %p = alloca i8
  store atomic i8 %x, ptr %p seq_cst, align 1
  %a = load atomic i8, ptr %p seq_cst, align 1
  %r = sext i8 %a to i32
  ret i32 %r
}

; not x86_64: mfence
; has aarch64: ldar
; has riscv64: fence
; has ppc64le: sync
; has mips32r6: sync
define float @acquiring(float %x) {
  %p = alloca float
  store float %x, ptr %p
  %r = load atomic float, ptr %p acquire, align 4
  ret float %r
}

; not x86_64: mfence
; not aarch64: stlr
; not riscv64: fence
; not ppc64le: sync
; not mips32r6: sync
define i32 @relaxed(i32 %x) {
  %p = alloca i32
  store atomic i32 %x, ptr %p monotonic, align 4
  %r = load atomic i32, ptr %p unordered, align 4
  ret i32 %r
}
