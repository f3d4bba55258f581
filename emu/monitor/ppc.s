.macro address register, value
	lis \register, (\value) >> 16
	ori \register, \register, (\value) & 0xffff
.endm

.macro load register, place
	.if WORD == 8
	ld \register, \place
	.else
	lwz \register, \place
	.endif
.endm

.macro store register, place
	.if WORD == 8
	std \register, \place
	.else
	stw \register, \place
	.endif
.endm

.macro each_saved op, float_op, vector_op
	\op 1, 0(12)
	.irp n, 13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	\op \n, (16*(\n-11))(12)
	.endr
	.irp n, 14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	\float_op \n, (16*(\n+7))(12)
	.endr
	.if WORD == 8
	.irp n, 20,21,22,23,24,25,26,27,28,29,30,31
	li 0, 16*(\n+19)
	\vector_op \n, 12, 0
	.endr
	.endif
.endm

.set KEPT_CONDITIONS, 0x38

.org PAUSE
pause:
	address 9, EXCHANGE
	b 1f

.org START
	address 9, SETUP
1:	.irp n, 3,4,5,6,7,8
	load \n, (WORD*(\n-3))(9)
	.endr
	load 0, (WORD*6)(9)
	sc
	addi 9, 9, 64
	address 10, TABLE_END
	cmpw 9, 10
	bne 1b
	b resume

.org HOST
host:
	address 12, STATE
	li 0, 1
	stw 0, 0(12)
	b pause

.org SELF_TEST
	fneg 1, 0
	fcmpu 0, 1, 0
	blelr
	fcmpu 0, 0, 1
	blt host
	blr

.org RESUME
resume:
	address 12, SCRATCH
	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13
	lfd \n, (8*(\n+16))(12)
	.endr
	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19
	li 0, 16*(\n+16)
	lvx \n, 12, 0
	.endr
	.irp n, 0,3,4,5,6,7,8,9,10,11
	load \n, (8*\n)(12)
	.endr
	mtctr 3
	mtcrf 0xff-KEPT_CONDITIONS, 4
	address 12, STATE
	lwz 12, 0(12)
	cmpwi 12, 0
	bnelr

	address 12, JUNK
	each_saved load, lfd, lvx
	lwz 0, 16(12)
	mtcr 0
	address 2, GLOBAL_POINTER
	address 3, MAILBOX
	address 12, ENTRY
	load 12, 0(12)
	mtctr 12
	bctrl
	address 12, JUNK
	lwz 3, 16(12)
	mtcrf 0xff-KEPT_CONDITIONS, 3
	address 12, SAVED
	mfcr 0
	stw 0, 16(12)
	each_saved store, stfd, stvx
	address 12, STATE
	li 0, 0
	stw 0, 0(12)
	b pause
