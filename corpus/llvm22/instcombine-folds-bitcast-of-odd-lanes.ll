; misfold finding, format 1
; kind: miscompile
; stage: instcombine
; cause: [bitcast] to []
; problem: value mismatch (result)
; optimizer: LLVM 22.1.8
; passes: instcombine
; function: f
; choices: zeros
; expected: <3 x i8> <i8 65, i8 16, i8 4>
; actual: <3 x i8> <i8 1, i8 1, i8 1>
; note: of the installed versions, seen in 14, 16, 19, 22; not seen in none

define <3 x i8> @f() {
entry:
  %v1 = bitcast <4 x i6> splat (i6 1) to <3 x i8>
  ret <3 x i8> %v1
}
