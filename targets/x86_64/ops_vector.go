package x86_64

import "misfold/compiler/codegen/mir"

// The operations on whole xmm registers. A family lists its members from the narrowest lane to the widest.
const (
	paddb = numScalarOps + iota
	paddw
	paddd
	paddq
	psubb
	psubw
	psubd
	psubq
	pcmpeqb
	pcmpeqw
	pcmpeqd
	pcmpeqq
	pcmpgtb
	pcmpgtw
	pcmpgtd
	pcmpgtq
	pminsb
	pminsw
	pminsd
	pmaxsb
	pmaxsw
	pmaxsd
	pminub
	pminuw
	pminud
	pmaxub
	pmaxuw
	pmaxud
	pabsb
	pabsw
	pabsd
	paddsb
	paddsw
	paddusb
	paddusw
	psubsb
	psubsw
	psubusb
	psubusw
	pmullw
	pmulld
	pmulhw
	pmulhuw
	pmuldq
	pmuludq
	pand
	por
	pxor
	psllw
	pslld
	psllq
	psrlw
	psrld
	psrlq
	psraw
	psrad
	pmovsxbw
	pmovsxwd
	pmovsxdq
	pmovzxbw
	pmovzxwd
	pmovzxdq

	addps
	addpd
	subps
	subpd
	mulps
	mulpd
	divps
	divpd
	sqrtps
	sqrtpd
	roundps
	roundpd
	cmpps
	cmppd
	cvtdq2ps
	cvttps2dq

	punpcklbw
	punpcklwd
	punpckldq
	punpcklqdq
	punpckhbw
	punpckhwd
	punpckhdq
	punpckhqdq
	pshufb
	pshufd
	pshuflw
	pshufhw
	shufps
	palignr
	pblendw
	pblendvb
	insertps
	pinsrb
	pinsrw
	pinsrd
	pinsrq
	pextrb
	pextrw
	pextrd
	pextrq

	numOps
)

const (
	sse2 = prefix66 | map0F
	sse4 = prefix66 | map0F38 // and SSSE3
	imm4 = prefix66 | map0F3A | withImm
)

func commutingOp(name string, bits uint32) mir.OpInfo {
	return mir.OpInfo{Name: name, Format: packed, Bits: bits, Traits: commuting}
}

func binaryOp(name string, bits uint32) mir.OpInfo {
	return mir.OpInfo{Name: name, Format: packed, Bits: bits, Traits: twoAddress}
}

// unaryOp reads only its second operand.
func unaryOp(name string, bits uint32) mir.OpInfo {
	return mir.OpInfo{Name: name, Format: packed, Bits: bits, Traits: mir.FoldsLoad}
}

func tiedOp(name string, format uint8, bits uint32) mir.OpInfo {
	return mir.OpInfo{Name: name, Format: format, Bits: bits, Traits: mir.Tied}
}

var vectorOps = [numOps]mir.OpInfo{
	paddb: commutingOp("paddb", sse2|0xfc), paddw: commutingOp("paddw", sse2|0xfd),
	paddd: commutingOp("paddd", sse2|0xfe), paddq: commutingOp("paddq", sse2|0xd4),
	psubb: binaryOp("psubb", sse2|0xf8), psubw: binaryOp("psubw", sse2|0xf9),
	psubd: binaryOp("psubd", sse2|0xfa), psubq: binaryOp("psubq", sse2|0xfb),

	pcmpeqb: commutingOp("pcmpeqb", sse2|0x74), pcmpeqw: commutingOp("pcmpeqw", sse2|0x75),
	pcmpeqd: commutingOp("pcmpeqd", sse2|0x76), pcmpeqq: commutingOp("pcmpeqq", sse4|0x29),
	pcmpgtb: binaryOp("pcmpgtb", sse2|0x64), pcmpgtw: binaryOp("pcmpgtw", sse2|0x65),
	pcmpgtd: binaryOp("pcmpgtd", sse2|0x66), pcmpgtq: binaryOp("pcmpgtq", sse4|0x37),

	pminsb: commutingOp("pminsb", sse4|0x38), pminsw: commutingOp("pminsw", sse2|0xea), pminsd: commutingOp("pminsd", sse4|0x39),
	pmaxsb: commutingOp("pmaxsb", sse4|0x3c), pmaxsw: commutingOp("pmaxsw", sse2|0xee), pmaxsd: commutingOp("pmaxsd", sse4|0x3d),
	pminub: commutingOp("pminub", sse2|0xda), pminuw: commutingOp("pminuw", sse4|0x3a), pminud: commutingOp("pminud", sse4|0x3b),
	pmaxub: commutingOp("pmaxub", sse2|0xde), pmaxuw: commutingOp("pmaxuw", sse4|0x3e), pmaxud: commutingOp("pmaxud", sse4|0x3f),
	pabsb: unaryOp("pabsb", sse4|0x1c), pabsw: unaryOp("pabsw", sse4|0x1d), pabsd: unaryOp("pabsd", sse4|0x1e),

	paddsb: commutingOp("paddsb", sse2|0xec), paddsw: commutingOp("paddsw", sse2|0xed),
	paddusb: commutingOp("paddusb", sse2|0xdc), paddusw: commutingOp("paddusw", sse2|0xdd),
	psubsb: binaryOp("psubsb", sse2|0xe8), psubsw: binaryOp("psubsw", sse2|0xe9),
	psubusb: binaryOp("psubusb", sse2|0xd8), psubusw: binaryOp("psubusw", sse2|0xd9),

	pmullw: commutingOp("pmullw", sse2|0xd5), pmulld: commutingOp("pmulld", sse4|0x40),
	pmulhw: commutingOp("pmulhw", sse2|0xe5), pmulhuw: commutingOp("pmulhuw", sse2|0xe4),
	pmuldq: commutingOp("pmuldq", sse4|0x28), pmuludq: commutingOp("pmuludq", sse2|0xf4),
	pand: commutingOp("pand", sse2|0xdb), por: commutingOp("por", sse2|0xeb), pxor: commutingOp("pxor", sse2|0xef),

	psllw: tiedOp("psllw", packedShift, sse2|0x71|6*digit),
	pslld: tiedOp("pslld", packedShift, sse2|0x72|6*digit),
	psllq: tiedOp("psllq", packedShift, sse2|0x73|6*digit),
	psrlw: tiedOp("psrlw", packedShift, sse2|0x71|2*digit),
	psrld: tiedOp("psrld", packedShift, sse2|0x72|2*digit),
	psrlq: tiedOp("psrlq", packedShift, sse2|0x73|2*digit),
	psraw: tiedOp("psraw", packedShift, sse2|0x71|4*digit),
	psrad: tiedOp("psrad", packedShift, sse2|0x72|4*digit),

	pmovsxbw: unaryOp("pmovsxbw", sse4|0x20), pmovsxwd: unaryOp("pmovsxwd", sse4|0x23), pmovsxdq: unaryOp("pmovsxdq", sse4|0x25),
	pmovzxbw: unaryOp("pmovzxbw", sse4|0x30), pmovzxwd: unaryOp("pmovzxwd", sse4|0x33), pmovzxdq: unaryOp("pmovzxdq", sse4|0x35),

	addps: commutingOp("addps", map0F|0x58), addpd: commutingOp("addpd", sse2|0x58),
	mulps: commutingOp("mulps", map0F|0x59), mulpd: commutingOp("mulpd", sse2|0x59),
	subps: binaryOp("subps", map0F|0x5c), subpd: binaryOp("subpd", sse2|0x5c),
	divps: binaryOp("divps", map0F|0x5e), divpd: binaryOp("divpd", sse2|0x5e),
	cmpps: binaryOp("cmpps", map0F|0xc2|withImm), cmppd: binaryOp("cmppd", sse2|0xc2|withImm),
	sqrtps: unaryOp("sqrtps", map0F|0x51), sqrtpd: unaryOp("sqrtpd", sse2|0x51),
	roundps: unaryOp("roundps", imm4|0x08), roundpd: unaryOp("roundpd", imm4|0x09),
	cvtdq2ps: unaryOp("cvtdq2ps", map0F|0x5b), cvttps2dq: unaryOp("cvttps2dq", prefixF3|map0F|0x5b),

	punpcklbw: binaryOp("punpcklbw", sse2|0x60), punpcklwd: binaryOp("punpcklwd", sse2|0x61),
	punpckldq: binaryOp("punpckldq", sse2|0x62), punpcklqdq: binaryOp("punpcklqdq", sse2|0x6c),
	punpckhbw: binaryOp("punpckhbw", sse2|0x68), punpckhwd: binaryOp("punpckhwd", sse2|0x69),
	punpckhdq: binaryOp("punpckhdq", sse2|0x6a), punpckhqdq: binaryOp("punpckhqdq", sse2|0x6d),

	pshufb:   binaryOp("pshufb", sse4),
	pshufd:   unaryOp("pshufd", sse2|0x70|withImm),
	pshuflw:  unaryOp("pshuflw", prefixF2|map0F|0x70|withImm),
	pshufhw:  unaryOp("pshufhw", prefixF3|map0F|0x70|withImm),
	shufps:   binaryOp("shufps", map0F|0xc6|withImm),
	palignr:  binaryOp("palignr", imm4|0x0f),
	pblendw:  binaryOp("pblendw", imm4|0x0e),
	pblendvb: binaryOp("pblendvb", sse4|0x10), // its mask is Src[2], in xmm0

	insertps: tiedOp("insertps", packed, imm4|0x21),
	pinsrb:   tiedOp("pinsrb", packed, imm4|0x20),
	pinsrw:   tiedOp("pinsrw", packed, sse2|0xc4|withImm),
	pinsrd:   tiedOp("pinsrd", packed, imm4|0x22),
	pinsrq:   tiedOp("pinsrq", packed, imm4|0x22|rexW),
	pextrb:   {Name: "pextrb", Format: extracting, Bits: imm4 | 0x14},
	pextrw:   {Name: "pextrw", Format: packed, Bits: sse2 | 0xc5 | withImm},
	pextrd:   {Name: "pextrd", Format: extracting, Bits: imm4 | 0x16},
	pextrq:   {Name: "pextrq", Format: extracting, Bits: imm4 | 0x16 | rexW},
}
