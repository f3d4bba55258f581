# Loads and stores of a whole register, which MIPS and RISC-V spell alike.
.macro load register, place
	.if WORD == 8
	ld \register, \place
	.else
	lw \register, \place
	.endif
.endm

.macro store register, place
	.if WORD == 8
	sd \register, \place
	.else
	sw \register, \place
	.endif
.endm
