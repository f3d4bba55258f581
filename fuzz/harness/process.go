package harness

import (
	"debug/elf"
	"fmt"

	"misfold/emu"
	"misfold/interp"
	"misfold/interp/libc"
)

// process is one program in a guest's memory.
type process struct {
	*Program
	guest     *emu.Guest
	image     *emu.Image
	target    *Target
	wrapper   uint64
	addresses []uint64 // parallel to globals
	heap      heap
}

func newProcess(g *emu.Guest, image *emu.Image, p *Program, prefix string, t *Target) (*process, error) {
	word := g.Machine.PointerSize()
	if p.layout.PointerBits(0) != 8*word || p.layout.BigEndian != (g.Machine.Order == elf.ELFDATA2MSB) {
		return nil, emu.Unsupported("the data layout does not fit %s", g.Machine.Name)
	}
	address, found := image.Lookup(prefix + tableName)
	table, readable := g.Memory.Accessible(emu.Span{Address: address, Size: uint64(word * (1 + len(p.globals)))}, elf.PF_R)
	if !found || !readable {
		return nil, emu.Unsupported("missing symbol %s", tableName)
	}
	addresses := make([]uint64, 1+len(p.globals))
	for i := range addresses {
		addresses[i] = g.Machine.Word(table[i*word:])
	}
	return &process{Program: p, guest: g, image: image, target: t, wrapper: addresses[0], addresses: addresses[1:]}, nil
}

func (p *process) mailbox() []byte {
	return p.guest.Memory.At(emu.Span{Address: emu.MailboxAddress, Size: emu.MailboxSize})
}

// calleeIn is the function that a mailbox's tag names, or nil.
func (p *process) calleeIn(mailbox []byte) *callee {
	tag, callees := int(p.guest.Machine.ByteOrder().Uint32(mailbox)), p.callees
	if tag >= firstRuntimeTag {
		tag, callees = tag-firstRuntimeTag, p.target.hostCallees()
	}
	if tag >= len(callees) {
		return nil
	}
	return &callees[tag]
}

func (p *process) arguments(c *callee, mailbox []byte) []interp.Value {
	args := make([]interp.Value, len(c.args))
	for i, s := range c.args {
		args[i] = interp.FromBytes(s.t, p.layout, s.in(mailbox))
	}
	return args
}

// callLibrary runs the model of a C function on the arguments in the mailbox, and leaves its result there.
func (p *process) callLibrary(c *callee, output func(libc.Stream, []byte)) error {
	if c.library == nil || c.partial {
		return fmt.Errorf("this call of %s is %w", c.name, libc.ErrUnmodelled)
	}
	mailbox := p.mailbox()
	args := make([]libc.Arg, len(c.args))
	for i, arg := range p.arguments(c, mailbox) {
		if len(arg.Words) != 1 {
			return fmt.Errorf("an argument of type %v to %s is %w", arg.Type, c.name, libc.ErrUnmodelled)
		}
		args[i] = libc.Arg{Word: libc.Word{Bits: arg.Uint64()}, Type: arg.Type}
	}
	result, err := c.library.Call(libcHost{p.guest.Memory, &p.heap, output}, args)
	if err == nil && c.result.size > 0 {
		interp.Bits(c.result.t, result.Bits).Put(c.result.in(mailbox), p.layout)
	}
	return err
}
