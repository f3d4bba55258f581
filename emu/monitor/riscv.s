.include "monitor/words.s"

.macro each_saved op, float_op
	\op sp, 0(t0)
	\op gp, 16(t0)
	\op tp, 32(t0)
	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11
	\op s\n, (16*(\n+3))(t0)
	\float_op fs\n, (16*(\n+15))(t0)
	.endr
.endm

.org PAUSE
pause:
	li t0, EXCHANGE
	j 1f

.org START
	li t0, SETUP
1:	.irp n, 0,1,2,3,4,5
	load a\n, (WORD*\n)(t0)
	.endr
	load a7, (WORD*6)(t0)
	ecall
	addi t0, t0, 64
	li t1, TABLE_END
	bne t0, t1, 1b
	j resume

.org HOST
host:
	li t0, STATE
	li t1, 1
	sw t1, 0(t0)
	j pause

.org SELF_TEST
	fneg.d ft1, ft0
	flt.d a0, ft0, ft1
	flt.d a1, ft1, ft0
	bgt a0, a1, host
	ret

.org RESUME
resume:
	li t0, SCRATCH
	.irp n, 6,7,10,11,12,13,14,15,16,17,28,29,30,31
	load x\n, (8*\n)(t0)
	.endr
	.irp n, 0,1,2,3,4,5,6,7,10,11,12,13,14,15,16,17,28,29,30,31
	fld f\n, (8*(\n+32))(t0)
	.endr
	li t0, STATE
	lw t0, 0(t0)
	beqz t0, 1f
	ret

1:	li t0, JUNK
	each_saved load, fld
	li a0, MAILBOX
	li t0, ENTRY
	load t0, 0(t0)
	jalr t0
	li t0, SAVED
	each_saved store, fsd
	li t0, STATE
	sw zero, 0(t0)
	j pause
