; Arithmetic on integers of two registers, in terms of their halves; and on those of one,
; for CPUs that cannot multiply or divide.
{{range .Arithmetic}}{{$isWord := eq (print "i" .Bits) $.Size}}
{{- $T := print "i" .Bits}}{{$H := print "i" .Half}}{{$top := minus .Bits 1}}
define internal {{$H}} @high{{.Mode}}({{$T}} %x) {
  %shifted = lshr {{$T}} %x, {{.Half}}
  %high = trunc {{$T}} %shifted to {{$H}}
  ret {{$H}} %high
}

define internal {{$T}} @join{{.Mode}}({{$H}} %high, {{$H}} %low) {
  %h = zext {{$H}} %high to {{$T}}
  %l = zext {{$H}} %low to {{$T}}
  %shifted = shl {{$T}} %h, {{.Half}}
  %whole = or {{$T}} %shifted, %l
  ret {{$T}} %whole
}

; Negates x if the second operand is negative.
define internal {{$T}} @sign{{.Mode}}({{$T}} %x, {{$T}} %like) {
  %signs = ashr {{$T}} %like, {{$top}}
  %flipped = xor {{$T}} %x, %signs
  %result = sub {{$T}} %flipped, %signs
  ret {{$T}} %result
}

define {{$T}} @__ashl{{.Mode}}3({{$T}} %x, i32 %n) {
  {{- template "operands of a shift" .}}
  %low.out = shl {{$H}} %low, %within
  %high.own = shl {{$H}} %high, %within
  %low.halved = lshr {{$H}} %low, 1
  %crossing = lshr {{$H}} %low.halved, %rest
  %high.out = or {{$H}} %high.own, %crossing
  %h = select i1 %far, {{$H}} %low.out, {{$H}} %high.out
  %l = select i1 %far, {{$H}} 0, {{$H}} %low.out
  %result = call {{$T}} @join{{.Mode}}({{$H}} %h, {{$H}} %l)
  ret {{$T}} %result
}

define {{$T}} @__lshr{{.Mode}}3({{$T}} %x, i32 %n) {
  {{- template "operands of a shift" .}}
  %high.out = lshr {{$H}} %high, %within
  %low.own = lshr {{$H}} %low, %within
  %high.doubled = shl {{$H}} %high, 1
  %crossing = shl {{$H}} %high.doubled, %rest
  %low.out = or {{$H}} %low.own, %crossing
  %h = select i1 %far, {{$H}} 0, {{$H}} %high.out
  %l = select i1 %far, {{$H}} %high.out, {{$H}} %low.out
  %result = call {{$T}} @join{{.Mode}}({{$H}} %h, {{$H}} %l)
  ret {{$T}} %result
}

define {{$T}} @__ashr{{.Mode}}3({{$T}} %x, i32 %n) {
  %signs = ashr {{$T}} %x, {{$top}}
  %positive = xor {{$T}} %x, %signs
  %shifted = call {{$T}} @__lshr{{.Mode}}3({{$T}} %positive, i32 %n)
  %result = xor {{$T}} %shifted, %signs
  ret {{$T}} %result
}

define {{$T}} @__mul{{.Mode}}3({{$T}} %x, {{$T}} %y) {
{{- if $isWord}}
entry:
  br label %step
step:
  %sum = phi {{$T}} [ 0, %entry ], [ %result, %step ]
  %term = phi {{$T}} [ %x, %entry ], [ %term.next, %step ]
  %digits = phi {{$T}} [ %y, %entry ], [ %digits.next, %step ]
  %digit = trunc {{$T}} %digits to i1
  %addend = select i1 %digit, {{$T}} %term, {{$T}} 0
  %result = add {{$T}} %sum, %addend
  %term.next = shl {{$T}} %term, 1
  %digits.next = lshr {{$T}} %digits, 1
  %last = icmp eq {{$T}} %digits.next, 0
  br i1 %last, label %done, label %step
done:
{{- else}}
  %x.low = trunc {{$T}} %x to {{$H}}
  %y.low = trunc {{$T}} %y to {{$H}}
  %x.high = call {{$H}} @high{{.Mode}}({{$T}} %x)
  %y.high = call {{$H}} @high{{.Mode}}({{$T}} %y)
  ; The high half of x.low * y.low, from their quarters.
  %mask = lshr {{$H}} -1, {{.Quarter}}
  %x0 = and {{$H}} %x.low, %mask
  %y0 = and {{$H}} %y.low, %mask
  %x1 = lshr {{$H}} %x.low, {{.Quarter}}
  %y1 = lshr {{$H}} %y.low, {{.Quarter}}
  %p00 = mul {{$H}} %x0, %y0
  %p01 = mul {{$H}} %x0, %y1
  %p10 = mul {{$H}} %x1, %y0
  %p11 = mul {{$H}} %x1, %y1
  %carry0 = lshr {{$H}} %p00, {{.Quarter}}
  %sum1 = add {{$H}} %p10, %carry0
  %carry1 = lshr {{$H}} %sum1, {{.Quarter}}
  %kept1 = and {{$H}} %sum1, %mask
  %sum2 = add {{$H}} %p01, %kept1
  %carry2 = lshr {{$H}} %sum2, {{.Quarter}}
  %carries = add {{$H}} %carry1, %carry2
  %over = add {{$H}} %p11, %carries
  %cross1 = mul {{$H}} %x.high, %y.low
  %cross2 = mul {{$H}} %x.low, %y.high
  %crosses = add {{$H}} %cross1, %cross2
  %high = add {{$H}} %over, %crosses
  %low = mul {{$H}} %x.low, %y.low
  %result = call {{$T}} @join{{.Mode}}({{$H}} %high, {{$H}} %low)
{{- end}}
  ret {{$T}} %result
}

define {{$T}} @__mulo{{.Mode}}4({{$T}} %x, {{$T}} %y, ptr %overflow) {
entry:
  %product = mul {{$T}} %x, %y
  %trivial = icmp eq {{$T}} %x, 0
  br i1 %trivial, label %done, label %check
check:
  ; The helper wraps on the least integer over -1, which is the one overflow that dividing misses.
  %back = call {{$T}} @__div{{.Mode}}3({{$T}} %product, {{$T}} %x)
  %differs = icmp ne {{$T}} %back, %y
  %both = and {{$T}} %x, %y
  %all = and {{$T}} %both, %product
  %wrong.sign = icmp slt {{$T}} %all, 0
  %wrong = or i1 %differs, %wrong.sign
  %flag = zext i1 %wrong to i32
  br label %done
done:
  %result = phi i32 [ 0, %entry ], [ %flag, %check ]
  store i32 %result, ptr %overflow
  ret {{$T}} %product
}

define {{$T}} @__udiv{{.Mode}}3({{$T}} %x, {{$T}} %y) {
entry:
  %none = icmp ult {{$T}} %x, %y
{{- if $isWord}}
  br i1 %none, label %done, label %align
{{- else}}
  br i1 %none, label %done, label %sizes
sizes:
  %x.high = call {{$H}} @high{{.Mode}}({{$T}} %x)
  %small = icmp eq {{$H}} %x.high, 0
  br i1 %small, label %halves, label %align
halves:
  %x.low = trunc {{$T}} %x to {{$H}}
  %y.low = trunc {{$T}} %y to {{$H}}
  %short = udiv {{$H}} %x.low, %y.low
  %whole = zext {{$H}} %short to {{$T}}
  br label %done
{{- end}}
align:
  %x.zeros = call {{$T}} @llvm.ctlz.{{$T}}({{$T}} %x, i1 false)
  %y.zeros = call {{$T}} @llvm.ctlz.{{$T}}({{$T}} %y, i1 false)
  %gap = sub {{$T}} %y.zeros, %x.zeros
  %steps = trunc {{$T}} %gap to i8
  %aligned = shl {{$T}} %y, %gap
  br label %step
step:
  %left = phi i8 [ %steps, %align ], [ %left.next, %step ]
  %rest = phi {{$T}} [ %x, %align ], [ %rest.next, %step ]
  %divisor = phi {{$T}} [ %aligned, %align ], [ %divisor.next, %step ]
  %quotient = phi {{$T}} [ 0, %align ], [ %quotient.next, %step ]
  %fits = icmp uge {{$T}} %rest, %divisor
  %less = sub {{$T}} %rest, %divisor
  %rest.next = select i1 %fits, {{$T}} %less, {{$T}} %rest
  %digit = zext i1 %fits to {{$T}}
  %doubled = shl {{$T}} %quotient, 1
  %quotient.next = or {{$T}} %doubled, %digit
  %divisor.next = lshr {{$T}} %divisor, 1
  %left.next = sub i8 %left, 1
  %last = icmp eq i8 %left, 0
  br i1 %last, label %done, label %step
done:
  %result = phi {{$T}} [ 0, %entry ], {{if not $isWord}}[ %whole, %halves ], {{end}}[ %quotient.next, %step ]
  ret {{$T}} %result
}

define {{$T}} @__div{{.Mode}}3({{$T}} %x, {{$T}} %y) {
  %x.size = call {{$T}} @sign{{.Mode}}({{$T}} %x, {{$T}} %x)
  %y.size = call {{$T}} @sign{{.Mode}}({{$T}} %y, {{$T}} %y)
  %size = call {{$T}} @__udiv{{.Mode}}3({{$T}} %x.size, {{$T}} %y.size)
  %unlike = xor {{$T}} %x, %y
  %result = call {{$T}} @sign{{.Mode}}({{$T}} %size, {{$T}} %unlike)
  ret {{$T}} %result
}

define {{$T}} @__umod{{.Mode}}3({{$T}} %x, {{$T}} %y) {
  %quotient = call {{$T}} @__udiv{{.Mode}}3({{$T}} %x, {{$T}} %y)
  {{- template "remainder" $T}}
}

define {{$T}} @__mod{{.Mode}}3({{$T}} %x, {{$T}} %y) {
  %quotient = call {{$T}} @__div{{.Mode}}3({{$T}} %x, {{$T}} %y)
  {{- template "remainder" $T}}
}

declare {{$T}} @llvm.ctlz.{{$T}}({{$T}}, i1)
{{end}}

{{- define "operands of a shift"}}{{$H := print "i" .Half}}
  %low = trunc i{{.Bits}} %x to {{$H}}
  %high = call {{$H}} @high{{.Mode}}(i{{.Bits}} %x)
  %far = icmp uge i32 %n, {{.Half}}
  %byte = trunc i32 %n to i8
  %amount = zext i8 %byte to {{$H}}
  %within = and {{$H}} %amount, {{minus .Half 1}}
  %rest = xor {{$H}} %within, {{minus .Half 1}}
{{- end}}

{{- define "remainder"}}
  %taken = mul {{.}} %quotient, %y
  %result = sub {{.}} %x, %taken
  ret {{.}} %result
{{- end}}
