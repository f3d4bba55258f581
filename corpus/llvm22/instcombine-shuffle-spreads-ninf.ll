; misfold finding, format 1
; kind: miscompile
; stage: instcombine
; cause: [shufflevector] to [], given ninf, nofpclass
; problem: target is more poisonous than source (result)
; optimizer: LLVM 22.1.8
; passes: instcombine
; function: f
; input: <4 x double> <double 0xFFF0000000000000, double 0xFFF0000000000000, double 0x8010000000000000, double 0.000000e+00>
; choices: zeros
; expected: <4 x double> <double 0xFFF0000000000000, double 0xFFF0000000000000, double 0x8010000000000000, double 0.000000e+00>
; actual: <4 x double> <double poison, double poison, double 0x8010000000000000, double 0.000000e+00>
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

define <4 x double> @f(<4 x double> nofpclass(nan) %x) {
  %v1 = fadd ninf <4 x double> %x, zeroinitializer
  %v2 = shufflevector <4 x double> %x, <4 x double> %v1, <4 x i32> <i32 0, i32 1, i32 6, i32 7>
  ret <4 x double> %v2
}
