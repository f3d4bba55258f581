; Conversions of floats, in integer operations. They all go through one unpacked form:
; an i64 significand whose bit 62 is the leading one, and that bit's exponent.
{{$Short := .Short}}{{$floats := .Floats}}{{$shorts := .Shorts}}
{{- range $floats}}{{template "packing" .}}{{end}}
{{- range $shorts}}{{template "packing" .}}{{end}}

{{- define "packing"}}{{$spare := minus 62 .Fraction}}
; Rounds to the nearest, ties to even. The lowest bit of the significand stands for all below it.
define internal i64 @pack{{.Mode}}(i1 %negative, i64 %significand, i32 %exponent) {
  %biased = add i32 %exponent, {{minus .Bias 1}}
  %wide = sext i32 %biased to i64
  %subnormal = icmp slt i64 %wide, 0
  %field = select i1 %subnormal, i64 0, i64 %wide
  %lacking = sub i64 %field, %wide
  %dropped = add i64 %lacking, {{$spare}}
  %kept = lshr i64 %significand, %dropped
  %odd = and i64 %kept, 1
  %unit = shl i64 1, %dropped
  %tie = lshr i64 %unit, 1
  %below.tie = sub i64 %tie, 1
  %nudge = add i64 %below.tie, %odd
  %nudged = add i64 %significand, %nudge
  %rounded = lshr i64 %nudged, %dropped
  ; The leading one, and a carry out of the rounding, add to the exponent.
  %placed = shl i64 %field, {{.Fraction}}
  %finite = add i64 %placed, %rounded
  %tiny = icmp ugt i64 %dropped, 63
  %none = icmp eq i64 %significand, 0
  %zero = or i1 %tiny, %none
  %huge = icmp sgt i32 %exponent, {{.Bias}}
  %bounded = select i1 %huge, i64 {{.Infinity}}, i64 %finite
  %size = select i1 %zero, i64 0, i64 %bounded
  %sign.bit = zext i1 %negative to i64
  %sign = shl i64 %sign.bit, {{minus .Bits 1}}
  %result = or i64 %sign, %size
  ret i64 %result
}
{{end}}

{{- define "unpack x"}}
  %own = bitcast {{.Type}} %x to i{{.Bits}}
  %negative = icmp slt i{{.Bits}} %own, 0
  %size = and i{{.Bits}} %own, {{.AllButSign}}
  %field.own = lshr i{{.Bits}} %size, {{.Fraction}}
  %field.short = trunc i{{.Bits}} %field.own to i16
  %field = zext i16 %field.short to i32
  %subnormal = icmp eq i32 %field, 0
  %effective = select i1 %subnormal, i32 1, i32 %field
  %exponent = sub i32 %effective, {{.Bias}}
  %fraction = and i{{.Bits}} %own, {{minus .One 1}}
  %hidden = select i1 %subnormal, i{{.Bits}} 0, i{{.Bits}} {{.One}}
  %digits = or i{{.Bits}} %hidden, %fraction
  %digits.wide = {{if eq .Bits 64}}bitcast{{else}}zext{{end}} i{{.Bits}} %digits to i64
  %significand = shl i64 %digits.wide, {{minus 62 .Fraction}}
{{- end}}

; A half or a bfloat as the ABI carries it.
define internal {{$Short}} @wrap(i32 %bits) {
{{- if eq .ShortPlace "integer"}}
  ret i32 %bits
{{- else}}
  %placed = {{if eq .ShortPlace "low"}}or i32 %bits, -65536{{else}}shl i32 %bits, 16{{end}}
  %result = bitcast i32 %placed to float
  ret float %result
{{- end}}
}

define internal i32 @unwrap({{$Short}} %x) {
  %carrier = bitcast {{$Short}} %x to i32
  %bits = lshr i32 %carrier, {{if eq .ShortPlace "high"}}16{{else}}0{{end}}
  ret i32 %bits
}

define float @__gnu_h2f_ieee(i32 %bits) {
  %size = and i32 %bits, 32767
  %moved = shl i32 %size, 13
  %small = bitcast i32 %moved to float
  %scaled = fmul float %small, 0x46F0000000000000 ; 2^112, the difference of the biases
  %finite = bitcast float %scaled to i32
  %special = or i32 %moved, 2139095040
  %is.finite = icmp ult i32 %size, 31744
  %magnitude = select i1 %is.finite, i32 %finite, i32 %special
  %sign.bit = and i32 %bits, 32768
  %sign = shl i32 %sign.bit, 16
  %whole = or i32 %sign, %magnitude
  %result = bitcast i32 %whole to float
  ret float %result
}

define signext i32 @__gnu_f2h_ieee(float %x) {
  %bits = call i32 @narrowsfhf(float %x)
  ret i32 %bits
}

define float @__extendhfsf2({{$Short}} %x) {
  %bits = call i32 @unwrap({{$Short}} %x)
  %result = call float @__gnu_h2f_ieee(i32 %bits)
  ret float %result
}

define double @__extendhfdf2({{$Short}} %x) {
  %single = call float @__extendhfsf2({{$Short}} %x)
  %result = fpext float %single to double
  ret double %result
}

define float @__extendbfsf2({{$Short}} %x) {
  %bits = call i32 @unwrap({{$Short}} %x)
  %moved = shl i32 %bits, 16
  %result = bitcast i32 %moved to float
  ret float %result
}
{{range $from := $floats}}{{range $to := $shorts}}
define internal i32 @narrow{{$from.Mode}}{{$to.Mode}}({{$from.Type}} %x) {
  {{- template "unpack x" $from}}
  %packed = call i64 @pack{{$to.Mode}}(i1 %negative, i64 %significand, i32 %exponent)
  %number = trunc i64 %packed to i32
  ; A NaN keeps the top of its payload: llc moves some of these values by way of float.
  %top = lshr i{{$from.Bits}} %size, {{minus $from.Fraction $to.Fraction}}
  %top.short = trunc i{{$from.Bits}} %top to i16
  %top.word = zext i16 %top.short to i32
  %payload = and i32 %top.word, {{minus $to.One 1}}
  %marked = or i32 %payload, {{$to.QuietNaN}}
  %quiet = or i32 %number, %marked
  %nan = icmp ugt i{{$from.Bits}} %size, {{$from.Infinity}}
  %bits = select i1 %nan, i32 %quiet, i32 %number
  ret i32 %bits
}

define {{result $Short}} @__trunc{{$from.Mode}}{{$to.Mode}}2({{$from.Type}} %x) {
  %bits = call i32 @narrow{{$from.Mode}}{{$to.Mode}}({{$from.Type}} %x)
  %result = call {{$Short}} @wrap(i32 %bits)
  ret {{$Short}} %result
}
{{end}}
define {{.Type}} @__powi{{.Mode}}2({{.Type}} %x, i32 %n) {
entry:
  %negative = icmp slt i32 %n, 0
  %negated = sub i32 0, %n
  %size = select i1 %negative, i32 %negated, i32 %n
  br label %step
step:
  %left = phi i32 [ %size, %entry ], [ %left.next, %step ]
  %power = phi {{.Type}} [ %x, %entry ], [ %power.next, %step ]
  %product = phi {{.Type}} [ 1.0, %entry ], [ %product.next, %step ]
  %odd = trunc i32 %left to i1
  %more = fmul {{.Type}} %product, %power
  %product.next = select i1 %odd, {{.Type}} %more, {{.Type}} %product
  %power.next = fmul {{.Type}} %power, %power
  %left.next = lshr i32 %left, 1
  %last = icmp eq i32 %left.next, 0
  br i1 %last, label %done, label %step
done:
  %inverse = fdiv {{.Type}} 1.0, %product.next
  %result = select i1 %negative, {{.Type}} %inverse, {{.Type}} %product.next
  ret {{.Type}} %result
}
{{end}}

{{- range $int := .Integers}}{{$T := print "i" .Bits}}
{{- range $floats}}
; The result is arbitrary, but never poison, for what does not fit.
define {{$T}} @__fix{{.Mode}}{{$int.Mode}}({{.Type}} %x) {
  {{- template "unpack x" .}}
  %wide = {{if eq $int.Bits 64}}bitcast{{else}}zext{{end}} i64 %significand to {{$T}}
  %top = shl {{$T}} %wide, {{minus $int.Bits 63}}
  %down = sub i32 {{minus $int.Bits 1}}, %exponent
  %down.wide = zext i32 %down to {{$T}}
  %whole = lshr {{$T}} %top, %down.wide
  %fits = icmp ult i32 %down, {{$int.Bits}}
  %magnitude = select i1 %fits, {{$T}} %whole, {{$T}} 0
  %negated = sub {{$T}} 0, %magnitude
  %result = select i1 %negative, {{$T}} %negated, {{$T}} %magnitude
  ret {{$T}} %result
}

define {{$T}} @__fixuns{{.Mode}}{{$int.Mode}}({{.Type}} %x) {
  %result = call {{$T}} @__fix{{.Mode}}{{$int.Mode}}({{.Type}} %x)
  ret {{$T}} %result
}
{{template "from integers" $int.Into . .Type}}
{{- end}}
{{- range $shorts}}
define {{$T}} @__fix{{.Mode}}{{$int.Mode}}({{$Short}} %x) {
  %single = call float @__extend{{.Mode}}sf2({{$Short}} %x)
  %result = call {{$T}} @__fixsf{{$int.Mode}}(float %single)
  ret {{$T}} %result
}

define {{$T}} @__fixuns{{.Mode}}{{$int.Mode}}({{$Short}} %x) {
  %result = call {{$T}} @__fix{{.Mode}}{{$int.Mode}}({{$Short}} %x)
  ret {{$T}} %result
}
{{template "from integers" $int.Into . $Short}}
{{- end}}
{{- end}}

{{- define "from integers"}}{{$T := print "i" .From.Bits}}
define internal {{.Carrier}} @encode{{.Modes}}(i1 %negative, {{$T}} %size) {
  %odd = or {{$T}} %size, 1
  %zeros = call {{$T}} @llvm.ctlz.{{$T}}({{$T}} %odd, i1 false)
  %normal = shl {{$T}} %size, %zeros
  %top = lshr {{$T}} %normal, {{minus .From.Bits 63}}
  %below = shl {{$T}} %normal, 63
  %inexact = icmp ne {{$T}} %below, 0
  %sticky = zext i1 %inexact to i64
  %digits = {{if eq .From.Bits 64}}bitcast{{else}}trunc{{end}} {{$T}} %top to i64
  %significand = or i64 %digits, %sticky
  %zeros.short = trunc {{$T}} %zeros to i32
  %exponent = sub i32 {{minus .From.Bits 1}}, %zeros.short
  %packed = call i64 @pack{{.To.Mode}}(i1 %negative, i64 %significand, i32 %exponent)
{{- if eq .To.Bits 16}}
  %bits = trunc i64 %packed to i32
  %result = call {{.Carrier}} @wrap(i32 %bits)
{{- else}}
  %bits = {{if eq .To.Bits 64}}bitcast{{else}}trunc{{end}} i64 %packed to i{{.To.Bits}}
  %result = bitcast i{{.To.Bits}} %bits to {{.Carrier}}
{{- end}}
  ret {{.Carrier}} %result
}

define {{result .Carrier}} @__float{{.Modes}}({{$T}} %x) {
  %negative = icmp slt {{$T}} %x, 0
  %size = call {{$T}} @sign{{.From.Mode}}({{$T}} %x, {{$T}} %x)
  %result = call {{.Carrier}} @encode{{.Modes}}(i1 %negative, {{$T}} %size)
  ret {{.Carrier}} %result
}

define {{result .Carrier}} @__floatun{{.Modes}}({{$T}} %x) {
  %result = call {{.Carrier}} @encode{{.Modes}}(i1 false, {{$T}} %x)
  ret {{.Carrier}} %result
}
{{end}}
