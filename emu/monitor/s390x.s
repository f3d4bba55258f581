.macro each_saved op, float_op
	\op %r15, 0(%r1)
	.irp n, 6,7,8,9,10,11,12,13
	\op %r\n, 16*(\n-5)(%r1)
	.endr
	.irp n, 8,9,10,11,12,13,14,15
	\float_op %f\n, 16*(\n+1)(%r1)
	.endr
.endm

.org PAUSE
pause:
	lgfi %r0, EXCHANGE
	j 1f

.org START
	lgfi %r0, SETUP
1:	lgr %r1, %r0
	lmg %r2, %r4, 0(%r1)
	lg %r1, 48(%r1)
	# Here mmap takes the address of its arguments, which a table entry is.
	cgijne %r1, 90, 2f
	lgr %r2, %r0
2:	svc 0
	aghi %r0, 64
	cgfi %r0, TABLE_END
	jne 1b
	j resume

.org HOST
host:
	lgfi %r1, STATE
	mvhi 0(%r1), 1
	j pause

.org SELF_TEST
	lcdbr %f1, %f0
	cdbr %f1, %f0
	bler %r14
	cdbr %f0, %f1
	jl host
	br %r14

.org RESUME
resume:
	lgfi %r1, SCRATCH
	lg %r0, 0(%r1)
	lmg %r2, %r5, 16(%r1)
	.irp n, 0,1,2,3,4,5,6,7
	ld %f\n, 8*(\n+16)(%r1)
	.endr
	lgfi %r1, STATE
	lt %r1, 0(%r1)
	bner %r14

	lgfi %r1, JUNK
	each_saved lg, ld
	lgfi %r2, MAILBOX
	lgfi %r1, ENTRY
	lg %r1, 0(%r1)
	basr %r14, %r1
	lgfi %r1, SAVED
	each_saved stg, std
	lgfi %r1, STATE
	mvhi 0(%r1), 0
	j pause
