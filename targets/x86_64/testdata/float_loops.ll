; Float-heavy loops whose carried value is the second operand. Each takes 1024 doubles.

define double @dot(ptr %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %sum1, %loop ]
  %p = getelementptr double, ptr %x, i64 %i
  %a = load double, ptr %p
  %square = fmul double %a, %a
  %sum1 = fadd double %square, %sum
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 1024
  br i1 %more, label %loop, label %done
done:
  ret double %sum1
}

define double @moments(ptr %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s2 = phi double [ 0.0, %entry ], [ %t2, %loop ]
  %s3 = phi double [ 0.0, %entry ], [ %t3, %loop ]
  %s4 = phi double [ 0.0, %entry ], [ %t4, %loop ]
  %p = getelementptr double, ptr %x, i64 %i
  %a = load double, ptr %p
  %a2 = fmul double %a, %a
  %a3 = fmul double %a, %a2
  %a4 = fmul double %a, %a3
  %t2 = fadd double %a2, %s2
  %t3 = fadd double %a3, %s3
  %t4 = fadd double %a4, %s4
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 1024
  br i1 %more, label %loop, label %done
done:
  %low = fadd double %t2, %t3
  %all = fadd double %low, %t4
  ret double %all
}

define double @filter(ptr %x) {
entry:
  %pole = load double, ptr %x
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %y = phi double [ 0.0, %entry ], [ %y1, %loop ]
  %p = getelementptr double, ptr %x, i64 %i
  %a = load double, ptr %p
  %input = fmul double %a, 0.25
  %decayed = fmul double %pole, %y
  %y1 = fadd double %input, %decayed
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 1024
  br i1 %more, label %loop, label %done
done:
  ret double %y1
}

@samples = internal global <1024 x double> splat (double 0.5), align 16

; The benchmark calls this from a main of its own.
define i32 @repeat(ptr %kernel) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %result = call double %kernel(ptr @samples)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 200000
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}
