; misfold finding, format 1
; kind: miscompile
; stage: mips
; cause: code with extension, fcmp, given vectors
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: mips32r6
; codegen-flags: -mtriple=mipsisa32r6-linux-gnu -mcpu=mips32r6 -O0
; function: f
; input: <2 x double> <double 0.000000e+00, double 0.000000e+00>, <2 x double> <double 0.000000e+00, double 0.000000e+00>
; expected: <2 x i8> <i8 -1, i8 -1>
; actual: <2 x i8> <i8 1, i8 1>
; note: run in unicorn and qemu
; note: of the installed versions, seen in 22; not seen in 14, 16, 19

target datalayout = "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"
target triple = "mipsisa32r6-unknown-linux-gnu"

define <2 x i8> @f(<2 x double> %x, <2 x double> %y) {
  %v1 = fcmp ord <2 x double> %x, %y
  %v2 = sext <2 x i1> %v1 to <2 x i8>
  ret <2 x i8> %v2
}
