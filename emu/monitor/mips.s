.set noat

.include "monitor/words.s"

.macro each_saved op, float_op
	\op $sp, 0($25)
	\op $fp, 16($25)
	.irp n, 16,17,18,19,20,21,22,23
	\op $\n, (16*(\n-14))($25)
	.endr
	.if WORD == 8
	.irp n, 24,25,26,27,28,29,30,31
	\float_op $f\n, (16*(\n-14))($25)
	.endr
	.else
	.irp n, 20,22,24,26,28,30
	\float_op $f\n, (8*\n)($25)
	.endr
	.endif
.endm

.org PAUSE
pause:
	li $12, EXCHANGE
	b 1f

.org START
	li $12, SETUP
	# O32 takes the last two arguments from the stack, where a table entry has them.
1:	move $13, $sp
	move $sp, $12
	.irp n, 4,5,6,7,8,9
	load $\n, (WORD*(\n-4))($12)
	.endr
	load $2, (WORD*6)($12)
	syscall
	move $sp, $13
	addiu $12, $12, 64
	li $13, TABLE_END
	bne $12, $13, 1b
	b resume

.org HOST
host:
	li $25, STATE
	li $1, 1
	sw $1, 0($25)
	b pause

.org SELF_TEST
	trunc.w.d $f0, $f0
	mfc1 $2, $f0
	beqz $2, host
	jr $ra

.org RESUME
resume:
	li $25, SCRATCH
	.irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,24
	load $\n, (8*\n)($25)
	.endr
	.irp n, 0,2,4,6,8,10,12,14,16,18
	ldc1 $f\n, (8*(\n+32))($25)
	.endr
	li $25, STATE
	lw $25, 0($25)
	beqz $25, 1f
	jr $ra

1:	li $25, JUNK
	each_saved load, ldc1
	li $gp, GLOBAL_POINTER
	li $4, MAILBOX
	li $25, ENTRY
	load $25, 0($25)
	jalr $25
	li $25, SAVED
	each_saved store, sdc1
	li $25, STATE
	sw $0, 0($25)
	b pause
