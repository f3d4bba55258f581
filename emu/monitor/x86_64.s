.intel_syntax noprefix

.org PAUSE
pause:
	mov r8d, EXCHANGE
	jmp 1f

.org START
	mov r8d, SETUP
1:	movq xmm0, r8
	mov rax, [r8+48]
	mov rdi, [r8]
	mov rsi, [r8+8]
	mov rdx, [r8+16]
	mov r10, [r8+24]
	mov r9, [r8+40]
	mov r8, [r8+32]
	syscall
	movq r8, xmm0
	add r8d, 64
	cmp r8d, TABLE_END
	jne 1b
	jmp resume

.org HOST
host:
	mov dword ptr [STATE], 1
	jmp pause

.org SELF_TEST
	xorps xmm1, xmm1
	ucomisd xmm1, xmm0
	jbe 1f
	ucomisd xmm0, xmm1
	jb host
1:	ret

.org RESUME
resume:
	.set at, SCRATCH
	.irp r, rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11
	mov \r, [at]
	.set at, at+16
	.endr
	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
	movups xmm\n, [at+16*\n]
	.endr
	cmp dword ptr [STATE], 0
	je 1f
	ret

1:	.set at, 0
	.irp r, rsp,rbx,rbp,r12,r13,r14,r15
	mov \r, [JUNK+at]
	.set at, at+16
	.endr
	mov edi, MAILBOX
	call [ENTRY]
	.set at, 0
	.irp r, rsp,rbx,rbp,r12,r13,r14,r15
	mov [SAVED+at], \r
	.set at, at+16
	.endr
	mov dword ptr [STATE], 0
	jmp pause
