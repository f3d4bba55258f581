package platform

import (
	"debug/elf"
	"strings"

	"misfold/emu"
)

// unicornMachines leaves out those that Unicorn lacks, runs wrongly, or runs only with patches to its private state.
const unicornMachines = "x86_64 aarch64 riscv64 ppc64le ppc64 mips32r6 mips32r6el mips32r2 mips32r2el"

// family is what the executors know of one instruction set, as lists of LLVM's names. Qemu also runs all
// that Unicorn does. A feature that only a target's own intrinsics use counts as known.
type family struct {
	unicornCPUs, qemuCPUs         string
	unicornFeatures, qemuFeatures string
	essential                     string // without these, floats are passed or rounded differently
	abis                          string
	hazards                       Hazards
}

func familyOf(m *emu.Machine) family {
	switch m.Machine {
	case elf.EM_X86_64:
		return x86
	case elf.EM_AARCH64:
		return aarch64
	case elf.EM_RISCV:
		return riscv
	case elf.EM_PPC64:
		return ppc64
	case elf.EM_PPC:
		return ppc32
	case elf.EM_MIPS:
		return mips(m)
	}
	return s390x
}

// Unicorn computes wrong values for 128-bit AVX and much of BMI, and lacks popcnt and movbe.
var x86 = family{
	unicornCPUs: "x86-64 core2 penryn nocona k8 k8-sse3 opteron opteron-sse3 athlon64 athlon64-sse3 athlon-fx",
	qemuCPUs: `x86-64-v2 x86-64-v3 atom bonnell slm silvermont goldmont goldmont-plus corei7 nehalem westmere corei7-avx
		sandybridge core-avx-i ivybridge core-avx2 haswell broadwell skylake amdfam10 barcelona btver1 btver2 znver1 znver2 znver3`,
	unicornFeatures: `64bit x87 mmx cmov cx8 cx16 fxsr nopl sahf sse sse2 sse3 ssse3 sse4.1 sse4.2 crc32 aes pclmul sse-unaligned-mem
		xsave xsavec xsaveopt xsaves rdrnd rdseed fsgsbase invpcid clflushopt clwb ermsb fsrm vzeroupper`,
	qemuFeatures: "popcnt lzcnt movbe bmi bmi2 adx sse4a avx avx2 fma f16c prfchw vaes",
	essential:    "64bit x87 sse sse2",
	hazards:      AtomicUpdate,
}

var aarch64 = family{
	unicornCPUs: `cortex-a35 cortex-a53 cortex-a55 cortex-a57 cortex-a72 cortex-a73 cortex-a75 cortex-a76 cortex-a77 cortex-a78
		cortex-x1 neoverse-n1 neoverse-e1 cyclone apple-a7 exynos-m3 exynos-m4 exynos-m5 falkor kryo thunderx thunderx2t99 tsv110`,
	qemuCPUs: "apple-a12 apple-a13 apple-a14 apple-m1 neoverse-v1 a64fx",
	unicornFeatures: `v8a v8.1a v8.2a fp-armv8 neon crc crypto aes sha2 lse rdm ras fullfp16 dotprod rcpc strict-align outline-atomics
		zcm use-postra-scheduler balance-fp-ops predictable-select-expensive enable-select-opt perfmon`,
	qemuFeatures: "v8.3a v8.4a v8.5a v8.6a pauth bti sha3 sm4 fp16fml complxnum jsconv rcpc-immo flagm altnzcv fptoint bf16 i8mm sve sve2",
	essential:    "fp-armv8",
	abis:         "aapcs",
}

var riscv = family{
	unicornCPUs: "generic-rv64 generic-rv32 rocket-rv64 rocket-rv32 sifive-u54 sifive-u74",
	unicornFeatures: `64bit 32bit i m a f d c zicsr zifencei zmmul zaamo zalrsc zca zcd relax unaligned-scalar-mem
		forced-atomics zihintpause no-trailing-seq-cst-fence use-postra-scheduler`,
	qemuFeatures: "b zba zbb zbc zbs zbkb zbkc zbkx zfh zfhmin zcf v zve32x zve32f zve64x zve64f zve64d zvl32b zvl64b zvl128b",
	essential:    "f d",
	abis:         "lp64 lp64f lp64d ilp32 ilp32f ilp32d",
	hazards:      AtomicUpdate,
}

// Unicorn gets POWER9's xsmincdp wrong, and lacks POWER10.
var ppc64 = family{
	unicornCPUs: "ppc64 ppc64le 970 g5 pwr3 pwr4 pwr5 pwr5x pwr6 pwr7 pwr8",
	qemuCPUs:    "pwr9 pwr10",
	unicornFeatures: `64bit 64bitregs hard-float fpu altivec vsx power8-altivec power8-vector direct-move crypto crbits bpermd extdiv
		cmpb fcpsgn fpcvt fprnd fsqrt isel ldbrx lfiwax mfocrf popcntd stfiwx htm partword-atomics quadword-atomics
		isa-v206-instructions isa-v207-instructions allow-unaligned-fp-access`,
	qemuFeatures: `power9-altivec power9-vector isa-v30-instructions power10-vector isa-v31-instructions prefix-instrs
		pcrelative-memops paired-vector-memops`,
	essential: "hard-float fpu 64bit",
	abis:      "elfv1 elfv2",
	hazards:   FusedFloat,
}

var ppc32 = family{
	qemuCPUs:     "ppc ppc32 603 604 750 g3 7400 7450 g4 g4+",
	qemuFeatures: "hard-float fpu altivec secure-plt",
	essential:    "hard-float fpu",
}

func mips(m *emu.Machine) family {
	f := family{unicornFeatures: "noabicalls nooddspreg long-calls xgot nomadd4 ", abis: "o32"}
	switch strings.TrimSuffix(m.Name, "el") {
	case "mips32r2":
		f.unicornCPUs = "mips2 mips32 mips32r2 mips32r3 mips32r5"
		f.unicornFeatures += f.unicornCPUs + " fpxx o32 use-indirect-jump-hazard"
	case "mips32r6":
		f.unicornCPUs = "mips32r6"
		f.unicornFeatures += "mips32r6 fp64 nan2008 abs2008 o32 use-indirect-jump-hazard"
	case "mips64r2":
		f.qemuCPUs, f.abis = "mips3 mips4 mips64 mips64r2 mips64r3 mips64r5", "n64"
		f.qemuFeatures = f.qemuCPUs + " fp64"
	default:
		f.qemuCPUs, f.abis = "mips64r6", "n64"
		f.qemuFeatures = "mips64r6 fp64 nan2008 abs2008 msa"
	}
	return f
}

var s390x = family{
	qemuCPUs:     "z10 z196 zEC12 z13 z14 z15 arch8 arch9 arch10 arch11 arch12 arch13",
	qemuFeatures: "vector vector-enhancements-1 vector-enhancements-2 backchain",
}
