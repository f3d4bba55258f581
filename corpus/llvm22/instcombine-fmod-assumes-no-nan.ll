; misfold finding, format 1
; kind: miscompile
; stage: instcombine
; cause: [call] to [frem], given nofpclass
; problem: target is more poisonous than source (result)
; optimizer: LLVM 22.1.8
; passes: instcombine
; function: f
; input: double 0x7FF8000000000000
; choices: zeros
; expected: double some NaN
; actual: double poison
; note: of the installed versions, seen in 22; not seen in 14, 16, 19

declare double @fmod(double, double)

define double @f(double nofpclass(inf) %x) {
  %v1 = call double @fmod(double %x, double 3.000000e+00)
  ret double %v1
}
