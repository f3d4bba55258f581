package libc

import (
	"cmp"
	"math"
	"strings"
)

// softFloatFuncs are the routines of libgcc that code for a CPU without floats calls.
func softFloatFuncs() map[string]*Func {
	all := map[string]*Func{}
	// In a name, ? stands for the format; in a shape, d does.
	add := func(name, shape string, run func(*call) Word) {
		all[strings.Replace(name, "?", "df", 1)] = &Func{shape: shape, run: run, Pure: true}
		all[strings.Replace(name, "?", "sf", 1)] = &Func{shape: strings.ReplaceAll(shape, "d", "f"), run: run, Pure: true}
	}
	add("__add?3", "ddd", func(c *call) Word { return c.floatResult(c.float(0) + c.float(1)) })
	add("__sub?3", "ddd", func(c *call) Word { return c.floatResult(c.float(0) - c.float(1)) })
	add("__mul?3", "ddd", func(c *call) Word { return c.floatResult(c.float(0) * c.float(1)) })
	add("__div?3", "ddd", func(c *call) Word { return c.floatResult(c.float(0) / c.float(1)) })
	for name, ifUnordered := range map[string]int{"eq": 1, "ne": 1, "lt": 1, "le": 1, "gt": -1, "ge": -1} {
		add("__"+name+"?2", "idd", func(c *call) Word {
			if c.unordered() {
				return integer(ifUnordered)
			}
			return integer(cmp.Compare(c.float(0), c.float(1)))
		})
	}
	add("__unord?2", "idd", func(c *call) Word {
		if c.unordered() {
			return integer(1)
		}
		return integer(0)
	})
	for _, name := range []string{"__fix?si", "__fixuns?si"} {
		add(name, "id", func(c *call) Word { return integer(int64(c.float(0))) })
	}
	convert := func(name, shape string, value func(*call) float64) {
		all[name] = &Func{shape: shape, Pure: true, run: func(c *call) Word {
			if shape[0] == 'f' {
				return integer(uint64(math.Float32bits(float32(value(c)))))
			}
			return integer(math.Float64bits(value(c)))
		}}
	}
	convert("__extendsfdf2", "df", func(c *call) float64 { return c.float(0) })
	convert("__truncdfsf2", "fd", func(c *call) float64 { return c.float(0) })
	for format, shape := range map[string]string{"sf": "fi", "df": "di"} {
		convert("__floatsi"+format, shape, func(c *call) float64 { return float64(c.signed(0)) })
		convert("__floatunsi"+format, shape, func(c *call) float64 { return float64(c.unsigned(0)) })
	}
	return all
}

func (c *call) unordered() bool { return math.IsNaN(c.float(0)) || math.IsNaN(c.float(1)) }
