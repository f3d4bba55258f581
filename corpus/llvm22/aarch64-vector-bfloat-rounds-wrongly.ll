; misfold finding, format 1
; kind: miscompile
; stage: aarch64
; cause: code with float arithmetic, given bfloat, vectors
; problem: value mismatch (result)
; codegen: LLVM 22.1.8
; target: aarch64
; codegen-flags: -O2 -mtriple=aarch64-linux-gnu
; function: f
; input: <8 x bfloat> <bfloat 0xRC041, bfloat 0xR3F81, bfloat 0xR3BFD, bfloat 0xR4210, bfloat 0xR4040, bfloat 0xRC041, bfloat 0xR3F80, bfloat 0xR0241>
; expected: <8 x bfloat> <bfloat 0xRC111, bfloat 0xR4042, bfloat 0xR3CBE, bfloat 0xR42D8, bfloat 0xR4110, bfloat 0xRC111, bfloat 0xR4040, bfloat 0xR0311>
; actual: <8 x bfloat> <bfloat 0xRC111, bfloat 0xR4041, bfloat 0xR3CBE, bfloat 0xR42D8, bfloat 0xR4110, bfloat 0xRC111, bfloat 0xR4040, bfloat 0xR0311>
; note: run in unicorn and qemu
; note: of the installed versions, seen in 19, 22; not seen in 14, 16

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define <8 x bfloat> @f(<8 x bfloat> %x) {
  %v1 = fmul <8 x bfloat> %x, splat (bfloat 0xR4040)
  ret <8 x bfloat> %v1
}
