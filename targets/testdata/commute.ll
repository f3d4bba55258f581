; targets: x86_64

; fires: regalloc/commute
; not: movaps
define double @sum(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %total, %loop ]
  %term = sitofp i8 %i to double
  %total = fadd double %term, %sum
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret double %total
}

; holds: regalloc/commute
define double @difference(double %x, double %y) {
  %d = fsub double %x, %y
  %r = fdiv double %d, %x
  ret double %r
}
