package platform

import "testing"

func describe(p Platform, err error) string {
	switch {
	case err != nil:
		return "none"
	case p.Unicorn:
		return p.Machine.Name + " unicorn"
	}
	return p.Machine.Name + " qemu"
}

func TestFor(t *testing.T) {
	for config, want := range map[Config]string{
		{"x86_64-unknown-linux-gnu", "", "+sse4.2,-avx,+slow-shld", ""}: "x86_64 unicorn",
		{"x86_64", "", "+avx", ""}:                                      "x86_64 qemu",
		{"x86_64", "haswell", "", ""}:                                   "x86_64 qemu",
		{"x86_64", "", "+avx512f", ""}:                                  "none",
		{"x86_64", "", "-sse2", ""}:                                     "none",
		{"x86_64-pc-windows-msvc", "", "", ""}:                          "none",
		{"x86_64-linux-gnux32", "", "", ""}:                             "none",
		{"arm64-apple-darwin", "", "", ""}:                              "none",
		{"arm64", "", "+sve", ""}:                                       "aarch64 qemu",
		{"riscv64", "", "+m,+zbb", "lp64"}:                              "riscv64 qemu",
		{"riscv64", "", "", "lp64e"}:                                    "none",
		{"powerpc64le", "pwr9", "", ""}:                                 "ppc64le qemu",
		{"mipsel-linux-gnu", "mips32r6", "", ""}:                        "mips32r6el unicorn",
		{"mipsisa32r6-linux-gnu", "", "", ""}:                           "mips32r6 unicorn",
		{"mips", "", "", ""}:                                            "mips32r2 unicorn",
		{"mips", "mips64", "", ""}:                                      "none",
		{"mips64-linux-gnuabin32", "", "", ""}:                          "none",
		{"i686", "", "", ""}:                                            "none",
		{}:                                                              "none",
	} {
		if got := describe(For(config)); got != want {
			t.Errorf("%v: got %s, want %s", config, got, want)
		}
	}
}

func TestFunctionsAndCodeNarrowAPlatform(t *testing.T) {
	x86, _ := For(Config{Triple: "x86_64"})
	mips, _ := For(Config{Triple: "mips"})
	softRISCV, _ := For(Config{Triple: "riscv64"})
	for i, c := range [][2]string{
		{describe(x86.ForFunction("x86-64", "+cx8,+sse2")), "x86_64 unicorn"},
		{describe(x86.ForFunction("", "+bmi2")), "x86_64 qemu"},
		{describe(x86.ForCode(AtomicUpdate), nil), "x86_64 qemu"},
		{describe(x86.ForCode(FusedFloat), nil), "x86_64 unicorn"},
		{describe(mips.ForFunction("mips32r6", "")), "none"},
		{describe(softRISCV.ForFunction("", "+d")), "none"},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %s, want %s", i, c[0], c[1])
		}
	}
}
