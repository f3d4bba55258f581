// Package unicorn drives the Unicorn library. Only misfold-emu imports it.
package unicorn

// Unicorn is linked statically: in the shared library, symbols of the two PowerPC CPUs clash,
// and the 64-bit one's float compares do nothing.

/*
#cgo LDFLAGS: -l:libunicorn.a -lpthread -lm
#cgo LDFLAGS: -Wl,--wrap=page_collection_lock_x86_64 -Wl,--wrap=tb_invalidate_phys_page_fast_x86_64 -Wl,--wrap=page_collection_unlock_x86_64
#cgo LDFLAGS: -Wl,--wrap=page_collection_lock_aarch64 -Wl,--wrap=tb_invalidate_phys_page_fast_aarch64 -Wl,--wrap=page_collection_unlock_aarch64
#cgo LDFLAGS: -Wl,--wrap=page_collection_lock_riscv64 -Wl,--wrap=tb_invalidate_phys_page_fast_riscv64 -Wl,--wrap=page_collection_unlock_riscv64
#cgo LDFLAGS: -Wl,--wrap=page_collection_lock_ppc64 -Wl,--wrap=tb_invalidate_phys_page_fast_ppc64 -Wl,--wrap=page_collection_unlock_ppc64
#cgo LDFLAGS: -Wl,--wrap=page_collection_lock_mips -Wl,--wrap=tb_invalidate_phys_page_fast_mips -Wl,--wrap=page_collection_unlock_mips
#cgo LDFLAGS: -Wl,--wrap=page_collection_lock_mipsel -Wl,--wrap=tb_invalidate_phys_page_fast_mipsel -Wl,--wrap=page_collection_unlock_mipsel
#include <stdlib.h>
#include <unicorn/unicorn.h>

typedef struct {
	uc_engine *uc;
	int paused;
	int interrupt; // its number plus one
	uint64_t bad_address;
} engine;

static void on_pause(uc_engine *uc, uint64_t address, uint32_t size, void *e) {
	((engine *)e)->paused = 1;
	uc_emu_stop(uc);
}

static void on_interrupt(uc_engine *uc, uint32_t number, void *e) {
	((engine *)e)->interrupt = number + 1;
	uc_emu_stop(uc);
}

static bool on_bad_access(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value, void *e) {
	((engine *)e)->bad_address = address;
	return false;
}

// A hook stops the guest, because Unicorn would translate an `until` address anew on every start.
static uc_err add_hooks(engine *e, uint64_t pause) {
	uc_hook hook;
	uc_err err = uc_hook_add(e->uc, &hook, UC_HOOK_BLOCK, on_pause, e, pause, pause);
	if (!err) err = uc_hook_add(e->uc, &hook, UC_HOOK_INTR, on_interrupt, e, 1, 0);
	if (!err) err = uc_hook_add(e->uc, &hook, UC_HOOK_MEM_INVALID, on_bad_access, e, 1, 0);
	return err;
}

#define EACH_CPU(define) define(x86_64) define(aarch64) define(riscv64) define(ppc64) define(mips) define(mipsel)

// Most code runs a few times only, so optimising its translation costs more than it saves.
// These take the place of the library's optimisers, which are then not linked.
#define NO_OPTIMIZER(cpu) void tcg_optimize_##cpu(void *context) {}
EACH_CPU(NO_OPTIMIZER)

// Before each store the library looks for translations to throw away, which is most of what a store costs.
// A guest cannot write to its code, so the linker's --wrap sends those calls here.
#define NO_SELF_MODIFICATION(cpu) \
	void *__wrap_page_collection_lock_##cpu() { return NULL; } \
	void __wrap_tb_invalidate_phys_page_fast_##cpu() {} \
	void __wrap_page_collection_unlock_##cpu() {}
EACH_CPU(NO_SELF_MODIFICATION)

static uc_err set_model(uc_engine *uc, int model) { return uc_ctl_set_cpu_model(uc, model); }
*/
import "C"

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"

	"misfold/emu"
	"misfold/emu/sidecar"
)

// Version names the library that is linked in.
func Version() string {
	return fmt.Sprintf("Unicorn %d.%d.%d", C.UC_VERSION_MAJOR, C.UC_VERSION_MINOR, C.UC_VERSION_PATCH)
}

type engine struct{ c *C.engine }

type cpu struct {
	arch    C.uc_arch
	mode    C.uc_mode
	model   C.int
	prepare func(engine) error
}

const defaultModel = -1

func cpuFor(machine string) (cpu, bool) {
	const mips, bigEndian = C.UC_MODE_MIPS32, C.UC_MODE_BIG_ENDIAN
	c, ok := map[string]cpu{
		"x86_64":     {C.UC_ARCH_X86, C.UC_MODE_64, C.UC_CPU_X86_EPYC_ROME, engine.prepareX86},
		"aarch64":    {C.UC_ARCH_ARM64, C.UC_MODE_ARM, C.UC_CPU_ARM64_MAX, engine.prepareAArch64},
		"riscv64":    {C.UC_ARCH_RISCV, C.UC_MODE_RISCV64, defaultModel, engine.prepareRISCV},
		"mips32r6":   {C.UC_ARCH_MIPS, mips | bigEndian, C.UC_CPU_MIPS32_MIPS32R6_GENERIC, nil},
		"mips32r6el": {C.UC_ARCH_MIPS, mips, C.UC_CPU_MIPS32_MIPS32R6_GENERIC, nil},
		"mips32r2":   {C.UC_ARCH_MIPS, mips | bigEndian, defaultModel, nil},
		"mips32r2el": {C.UC_ARCH_MIPS, mips, defaultModel, nil},
		// The numbers of PowerPC models select 32-bit CPUs.
		"ppc64":   {C.UC_ARCH_PPC, C.UC_MODE_PPC64 | bigEndian, defaultModel, func(e engine) error { return e.preparePPC(0) }},
		"ppc64le": {C.UC_ARCH_PPC, C.UC_MODE_PPC64 | bigEndian, defaultModel, func(e engine) error { return e.preparePPC(msrLittleEndian) }},
	}[machine]
	return c, ok
}

// Open makes a CPU over memory that Go's collector does not own.
func Open(m *emu.Machine, memory emu.Memory) (sidecar.Engine, error) {
	c, ok := cpuFor(m.Name)
	if !ok {
		return nil, fmt.Errorf("no engine for %s", m.Name)
	}
	e := engine{(*C.engine)(C.calloc(1, C.sizeof_engine))}
	if err := e.open(c, memory); err != nil {
		e.Close()
		return nil, fmt.Errorf("opening an engine for %s: %w", m.Name, err)
	}
	return e, nil
}

func (e engine) open(c cpu, memory emu.Memory) error {
	if err := check(C.uc_open(c.arch, c.mode, &e.c.uc)); err != nil {
		return err
	}
	var err error
	if c.model != defaultModel {
		err = check(C.set_model(e.c.uc, c.model))
	}
	for _, r := range emu.Regions() {
		backing := unsafe.Pointer(unsafe.SliceData(memory.At(r.Span)))
		err = errors.Join(err, check(C.uc_mem_map_ptr(e.c.uc, C.uint64_t(r.Address), C.size_t(r.Size), C.uint32_t(r.Protection()), backing)))
	}
	if c.prepare != nil {
		err = errors.Join(err, c.prepare(e))
	}
	return errors.Join(err, check(C.add_hooks(e.c, emu.PauseAddress)))
}

func check(status C.uc_err) error {
	if status == C.UC_ERR_OK {
		return nil
	}
	return errors.New(C.GoString(C.uc_strerror(status)))
}

func (e engine) read(register C.int) (uint64, error) {
	var value uint64
	err := check(C.uc_reg_read(e.c.uc, register, unsafe.Pointer(&value)))
	return value, err
}

func (e engine) write(register C.int, value uint64) error {
	return check(C.uc_reg_write(e.c.uc, register, unsafe.Pointer(&value)))
}

// prepareX86 sets the control words that a process starts with: exceptions masked, full precision.
func (e engine) prepareX86() error {
	const allEmpty = 0xffff
	return errors.Join(e.write(C.UC_X86_REG_MXCSR, 0x1f80), e.write(C.UC_X86_REG_FPCW, 0x37f), e.write(C.UC_X86_REG_FPTAG, allEmpty))
}

func (e engine) prepareAArch64() error {
	const floatsEnabled = 3 << 20
	return e.write(C.UC_ARM64_REG_CPACR_EL1, floatsEnabled)
}

func (e engine) prepareRISCV() error {
	const floatsEnabled = 0x6000
	status, err := e.read(C.UC_RISCV_REG_MSTATUS)
	return errors.Join(err, e.write(C.UC_RISCV_REG_MSTATUS, status|floatsEnabled))
}

// Bits of PowerPC's machine state register.
const (
	msrLittleEndian = 1 << 0
	msrAllUnits     = 1<<63 | 1<<25 | 1<<23 | 1<<13 // 64 bits, Altivec, VSX, floats
	msrHypervisor   = 1 << 60
)

// preparePPC enters hypervisor state, without which the first fetch faults. The register
// API refuses that bit, so it is set in a saved context, where MSR is found by its value.
func (e engine) preparePPC(order uint64) error {
	err := e.write(C.UC_PPC_REG_MSR, msrAllUnits|order)
	msr, readErr := e.read(C.UC_PPC_REG_MSR)
	var context *C.uc_context
	if err := errors.Join(err, readErr, check(C.uc_context_alloc(e.c.uc, &context))); err != nil {
		return err
	}
	defer C.uc_context_free(context)
	if err := check(C.uc_context_save(e.c.uc, context)); err != nil {
		return err
	}
	saved := unsafe.Slice((*byte)(unsafe.Pointer(context)), C.uc_context_size(e.c.uc))
	at := bytes.Index(saved, binary.NativeEndian.AppendUint64(nil, msr))
	if at < 0 {
		return errors.New("MSR is not in the saved context")
	}
	binary.NativeEndian.PutUint64(saved[at:], msr|msrHypervisor)
	return errors.Join(check(C.uc_context_restore(e.c.uc, context)), e.write(C.UC_PPC_REG_MSR, msr|msrHypervisor))
}

// Resume runs the monitor until it pauses.
func (e engine) Resume() emu.Stop {
	e.c.paused = 0
	status := C.uc_emu_start(e.c.uc, emu.ResumeAddress, 0, 0, 0)
	if status == C.UC_ERR_OK && e.c.paused != 0 {
		return emu.Stop{}
	}
	return emu.Stop{End: emu.Faulted, Detail: e.describe(status)}
}

func (e engine) describe(status C.uc_err) string {
	switch status {
	case C.UC_ERR_READ_UNMAPPED, C.UC_ERR_READ_PROT:
		return fmt.Sprintf("a load from %#x faults", e.c.bad_address)
	case C.UC_ERR_WRITE_UNMAPPED, C.UC_ERR_WRITE_PROT:
		return fmt.Sprintf("a store to %#x faults", e.c.bad_address)
	case C.UC_ERR_FETCH_UNMAPPED, C.UC_ERR_FETCH_PROT:
		return fmt.Sprintf("a jump to %#x faults", e.c.bad_address)
	case C.UC_ERR_INSN_INVALID:
		return "an instruction is illegal"
	case C.UC_ERR_OK:
		if e.c.interrupt != 0 {
			return fmt.Sprintf("the CPU raises exception %d", e.c.interrupt-1)
		}
		return "the CPU halts, or jumps to null"
	}
	return check(status).Error()
}

// Close frees the engine.
func (e engine) Close() {
	if e.c.uc != nil {
		C.uc_close(e.c.uc)
	}
	C.free(unsafe.Pointer(e.c))
}
