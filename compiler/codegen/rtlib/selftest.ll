; Operands come through volatile loads, so that no code generator folds a case.
{{range $i, $case := .Cases}}
@x{{$i}} = internal global {{.From}} {{.X}}
{{- if .Y}}
@y{{$i}} = internal global {{.From}} {{.Y}}
{{- end}}

define internal i1 @case{{$i}}() noinline {
  %x = load volatile {{.From}}, ptr @x{{$i}}
  {{- if .Y}}
  %y = load volatile {{.From}}, ptr @y{{$i}}
  {{- end}}
  %got = {{.Operation}}
  %right = {{if eq (index .To 0) 'i'}}icmp eq{{else}}fcmp oeq{{end}} {{.To}} %got, {{.Want}}
  ret i1 %right
}
{{end}}
define i32 @rtlib_self_test() {
  %failed0 = freeze i32 0
{{- range $i, $case := .Cases}}
  %right{{$i}} = call i1 @case{{$i}}()
  %failed{{plus $i 1}} = select i1 %right{{$i}}, i32 %failed{{$i}}, i32 {{plus $i 1}}
{{- end}}
  ret i32 %failed{{len .Cases}}
}
