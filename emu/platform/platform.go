// Package platform says which machine runs the code for an LLVM triple, CPU and features, and
// which executors can be trusted with it. Whatever it does not know, it trusts to none.
package platform

import (
	"debug/elf"
	"slices"
	"strings"

	"misfold/emu"
)

// Config is llc's -mtriple, -mcpu, -mattr and -target-abi. All but the triple may be empty.
type Config struct{ Triple, CPU, Features, ABI string }

// Flags spells the configuration for llc.
func (c Config) Flags() (flags []string) {
	for _, flag := range [][2]string{{"-mtriple=", c.Triple}, {"-mcpu=", c.CPU}, {"-mattr=", c.Features}, {"-target-abi=", c.ABI}} {
		if flag[1] != "" {
			flags = append(flags, flag[0]+flag[1])
		}
	}
	return flags
}

// Platform is where code can run. Qemu can be trusted with every platform.
type Platform struct {
	Config  Config
	Machine *emu.Machine
	Unicorn bool // Unicorn can be trusted too
}

// For finds the platform of a configuration, or gives an emu.UnsupportedError.
func For(c Config) (Platform, error) {
	m, err := machineFor(c)
	if err != nil {
		return Platform{}, err
	}
	f := familyOf(m)
	if c.ABI != "" && !has(f.abis, c.ABI) {
		return Platform{}, emu.Unsupported("no executor runs the %s ABI on %s", c.ABI, m.Name)
	}
	return Platform{c, m, has(unicornMachines, m.Name)}.with(c.CPU, c.Features)
}

// ForFunction narrows a platform to a function's "target-cpu" and "target-features".
func (p Platform) ForFunction(cpu, features string) (Platform, error) {
	own := p.Config
	own.Features += "," + features
	if cpu != "" {
		own.CPU = cpu
	}
	// The runtime library is compiled without the attributes, and has to agree on the calling convention.
	floatsMayMove := p.Machine.Machine == elf.EM_RISCV && own.ABI == "" && !strings.Contains(p.Config.Features+",", "+d,")
	if m, err := machineFor(own); err != nil || m != p.Machine || floatsMayMove && cpu+features != "" {
		return Platform{}, emu.Unsupported("a function's CPU or features do not fit the rest of the code")
	}
	return p.with(cpu, features)
}

// Hazards are kinds of operation that Unicorn gets wrong on some machines.
type Hazards uint8

// The hazards.
const (
	AtomicUpdate Hazards = 1 << iota // cmpxchg or atomicrmw
	FusedFloat                       // a multiply-add in single precision
)

// ForCode narrows a platform to code with the given operations.
func (p Platform) ForCode(h Hazards) Platform {
	p.Unicorn = p.Unicorn && h&familyOf(p.Machine).hazards == 0
	return p
}

func (p Platform) with(cpu, features string) (Platform, error) {
	f := familyOf(p.Machine)
	if cpu != "" && cpu != "generic" && !has(f.unicornCPUs, cpu) {
		if p.Unicorn = false; !has(f.qemuCPUs, cpu) {
			return Platform{}, emu.Unsupported("no executor runs code for CPU %s", cpu)
		}
	}
	for feature := range strings.SplitSeq(strings.ToLower(features), ",") {
		name, removed := strings.CutPrefix(strings.TrimPrefix(feature, "+"), "-")
		switch {
		case removed && has(f.essential, name):
			return Platform{}, emu.Unsupported("no executor runs code without feature %s", name)
		case removed || name == "" || isTuning(name) || has(f.unicornFeatures, name):
		case has(f.qemuFeatures, name):
			p.Unicorn = false
		default:
			return Platform{}, emu.Unsupported("no executor runs code with feature %s", name)
		}
	}
	return p, nil
}

// isTuning reports whether a feature only steers the choice among instructions.
func isTuning(feature string) bool {
	for _, prefix := range []string{"slow-", "fast-", "prefer-", "fuse-", "tuning-", "false-deps-", "idiv", "zcm-", "zcz"} {
		if strings.HasPrefix(feature, prefix) {
			return true
		}
	}
	return strings.HasSuffix(feature, "fusion") || strings.HasSuffix(feature, "-fast") || strings.HasSuffix(feature, "-slow")
}

func has(list, word string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

func machineFor(c Config) (*emu.Machine, error) {
	parts := strings.Split(c.Triple, "-")
	m := emu.MachineNamed(machineName(parts[0], c))
	if m == nil || slices.ContainsFunc(parts[1:], isForeign) {
		return nil, emu.Unsupported("no executor runs code for %s", c.Triple)
	}
	return m, nil
}

// isForeign reports whether a part of a triple asks for another format than ELF, or for narrow pointers.
func isForeign(part string) bool {
	for word := range strings.FieldsSeq("darwin macos ios tvos watchos xros driverkit win mingw cygwin uefi aix zos macho coff nacl lv2") {
		if strings.HasPrefix(part, word) {
			return true
		}
	}
	return strings.HasSuffix(part, "32") || strings.HasSuffix(part, "spe") || part == "pauthtest"
}

func machineName(arch string, c Config) string {
	switch arch {
	case "amd64":
		return "x86_64"
	case "arm64":
		return "aarch64"
	case "powerpc64le":
		return "ppc64le"
	case "powerpc64":
		return "ppc64"
	case "powerpc", "ppc":
		return "ppc32"
	case "systemz":
		return "s390x"
	}
	if !strings.HasPrefix(arch, "mips") {
		return arch
	}
	name, release, order := "mips32", "r2", ""
	if strings.Contains(arch, "64") {
		name = "mips64"
	}
	if strings.HasSuffix(c.CPU, "r6") || strings.Contains(c.Features, "+"+name+"r6") || strings.Contains(arch, "r6") && (c.CPU == "" || c.CPU == "generic") {
		release = "r6"
	}
	if strings.HasSuffix(arch, "el") {
		order = "el"
	}
	return name + release + order
}
