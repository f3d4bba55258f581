package emu

import (
	_ "embed"
	"encoding/hex"
	"strings"
)

// The monitor is the guest's side of an executor, written once per instruction set in monitor/*.s.
// At ResumeAddress it fills the caller-saved registers with junk. Then, if the guest is in a call
// of the host, it returns to the guest. If not, it fills the callee-saved registers too, calls the
// entry with MailboxAddress, and stores them for checking. Either way it comes to PauseAddress, with
// the reason in the state word.
//
// A bare CPU stops there. Under an operating system the monitor goes on to make the system calls
// listed from ExchangeAddress to TableEnd, and resumes; StartAddress does the same from SetupAddress.
// An entry of that table is six arguments and a number, as words, padded to TableEntrySize.
const (
	PauseAddress    = MonitorBase
	StartAddress    = MonitorBase + 0x20
	hostAddress     = MonitorBase + 0xa0
	selfTestAddress = MonitorBase + 0xc0
	ResumeAddress   = MonitorBase + 0xe0

	TableEntrySize  = 64
	SetupAddress    = MonitorBase + 0x1000
	ExchangeAddress = SetupAddress + 6*TableEntrySize
	TableEnd        = ExchangeAddress + 2*TableEntrySize

	stateAddress = controlBase // four bytes, not zero during a call of the host
	entryAddress = controlBase + 8
	savedAddress = controlBase + 16 // laid out as the start of the junk is: a slot for each of Machine.saved
	slotSize     = 16

	// SpareAddress is a writable byte that means nothing.
	SpareAddress = controlBase + 4

	scratchJunk   = junkBase + 0x400
	stackJunk     = junkBase + 0x1000
	stackJunkSize = 16 << 10
	stackPointer  = stackEnd - 512 // some conventions let a callee use its caller's frame
)

// Every guest has these.
const (
	// HostSymbol names a C function with no arguments and no result, which stops the guest for the host to act.
	HostSymbol = "misfold.host"
	// MailboxSymbol names the bytes in which guest and host leave things for each other. In a call of the
	// host, the first four are a tag that says what is wanted.
	MailboxSymbol  = "misfold.mailbox"
	MailboxAddress = controlBase + 0x1000
	MailboxSize    = megabyte - 0x1000
)

//go:generate go test -run TestMonitorsAreCurrent -update
//go:embed monitor/code.txt
var monitorCode string

// Monitor is the machine code that belongs at MonitorBase.
func (m *Machine) Monitor() []byte {
	for line := range strings.Lines(monitorCode) {
		if digits, ok := strings.CutPrefix(line, m.Name+" "); ok {
			code, _ := hex.DecodeString(strings.TrimSpace(digits)) // a test compares it with the source
			return code
		}
	}
	return nil
}

// installMonitor writes the monitor and its junk. Each byte of that starts with the bits 10, so that
// no part of it is a valid address, a small integer or a NaN; as a double it is just below zero.
func installMonitor(memory Memory, m *Machine) {
	copy(memory, m.Monitor())
	random := uint32(1)
	junk := memory.At(Span{junkBase, stackJunk + stackJunkSize - junkBase})
	for i := range junk {
		random = random*1664525 + 1013904223
		junk[i] = 0x80 | byte(random>>26)
	}
	m.PutWord(junk, stackPointer)
}
