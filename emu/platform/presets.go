package platform

// Preset is a configuration for hunts to vary among.
type Preset struct {
	Config
	Since int // the oldest LLVM, from 14 on, that knows it
}

const (
	riscvGC = "+m,+a,+f,+d,+c"

	x86Triple     = "x86_64-linux-gnu"
	aarch64Triple = "aarch64-linux-gnu"
	riscvTriple   = "riscv64-linux-gnu"
	ppc64leTriple = "powerpc64le-linux-gnu"
	ppc64Triple   = "powerpc64-linux-gnu"
)

// Presets lists configurations that the tests run on each executor that For trusts with them.
// The first for each triple is its plainest.
func Presets() []Preset {
	return []Preset{
		{Config{x86Triple, "", "", ""}, 14},
		{Config{x86Triple, "", "+ssse3", ""}, 14},
		{Config{x86Triple, "", "+sse4.2", ""}, 14},
		{Config{x86Triple, "x86-64-v2", "", ""}, 14},
		{Config{x86Triple, "sandybridge", "", ""}, 14},
		{Config{x86Triple, "x86-64-v3", "", ""}, 14},
		{Config{x86Triple, "znver2", "", ""}, 14},

		{Config{aarch64Triple, "", "", ""}, 14},
		{Config{aarch64Triple, "", "+v8.2a,+fullfp16,+lse,+dotprod", ""}, 14},
		{Config{aarch64Triple, "", "+strict-align", ""}, 14},
		{Config{aarch64Triple, "", "+v8.6a,+sve2", ""}, 14},
		{Config{"aarch64_be-linux-gnu", "", "", ""}, 14},

		{Config{riscvTriple, "", riscvGC, "lp64d"}, 14},
		{Config{riscvTriple, "", "+m,+a,+f,+d", "lp64"}, 14},
		{Config{riscvTriple, "", riscvGC + ",+zba,+zbb,+zbs", "lp64d"}, 14},
		{Config{riscvTriple, "", riscvGC + ",+zbb,+zbkb,+zfh", "lp64d"}, 14},
		{Config{riscvTriple, "", riscvGC + ",+v", "lp64d"}, 16},
		{Config{"riscv32-linux-gnu", "", riscvGC, "ilp32d"}, 14},
		{Config{"riscv32-linux-gnu", "", riscvGC + ",+zba,+zbb,+zbs", "ilp32d"}, 14},

		{Config{ppc64leTriple, "pwr8", "", ""}, 14},
		{Config{ppc64leTriple, "pwr9", "", ""}, 14},
		{Config{ppc64leTriple, "pwr10", "", ""}, 14},
		{Config{ppc64Triple, "pwr8", "", "elfv2"}, 14},
		{Config{ppc64Triple, "pwr7", "", ""}, 14},
		{Config{ppc64Triple, "pwr9", "", "elfv2"}, 14},
		{Config{"powerpc-linux-gnu", "", "", ""}, 14},

		{Config{"mipsisa32r6-linux-gnu", "mips32r6", "", ""}, 14},
		{Config{"mipsisa32r6el-linux-gnu", "mips32r6", "", ""}, 14},
		{Config{"mips-linux-gnu", "mips32r2", "", ""}, 14},
		{Config{"mipsel-linux-gnu", "mips32r2", "", ""}, 14},
		{Config{"mips64-linux-gnuabi64", "mips64r2", "", ""}, 14},
		{Config{"mips64el-linux-gnuabi64", "mips64r2", "", ""}, 14},
		{Config{"mipsisa64r6-linux-gnuabi64", "mips64r6", "", ""}, 14},
		{Config{"mipsisa64r6el-linux-gnuabi64", "mips64r6", "", ""}, 14},
		{Config{"mipsisa64r6el-linux-gnuabi64", "mips64r6", "+msa", ""}, 14},

		{Config{"s390x-linux-gnu", "z10", "", ""}, 14},
		{Config{"s390x-linux-gnu", "z14", "", ""}, 14},
	}
}
