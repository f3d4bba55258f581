.macro address register, value
	movz \register, (\value) >> 16, lsl 16
	movk \register, (\value) & 0xffff
.endm

.macro each_saved op
	.irp n, 19,20,21,22,23,24,25,26,27,28,29
	\op x\n, [x16, 16*(\n-18)]
	.endr
	.irp n, 8,9,10,11,12,13,14,15
	\op d\n, [x16, 16*(\n+4)]
	.endr
.endm

.org PAUSE
pause:
	address x9, EXCHANGE
	b 1f

.org START
	address x9, SETUP
1:	ldp x0, x1, [x9]
	ldp x2, x3, [x9, 16]
	ldp x4, x5, [x9, 32]
	ldr x8, [x9, 48]
	svc 0
	add x9, x9, 64
	address x10, TABLE_END
	cmp x9, x10
	b.ne 1b
	b resume

.org HOST
host:
	address x16, STATE
	mov w17, 1
	str w17, [x16]
	b pause

.org SELF_TEST
	fneg d1, d0
	fcmp d1, d0
	b.le 1f
	fcmp d0, d1
	b.mi host
1:	ret

.org RESUME
resume:
	address x16, SCRATCH
	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,18
	ldr x\n, [x16, 8*\n]
	.endr
	.irp n, 0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	ldr q\n, [x16, 16*(\n+16)]
	.endr
	// Only the low halves of these are callee-saved.
	.irp n, 8,9,10,11,12,13,14,15
	mov v\n\().d[1], x\n
	.endr
	address x17, STATE
	ldr w17, [x17]
	cbz w17, 1f
	ret

1:	address x16, JUNK
	ldr x17, [x16]
	mov sp, x17
	each_saved ldr
	address x0, MAILBOX
	address x17, ENTRY
	ldr x17, [x17]
	blr x17
	address x16, SAVED
	mov x17, sp
	str x17, [x16]
	each_saved str
	address x16, STATE
	str wzr, [x16]
	b pause
