package libc

import (
	"bytes"
	"math/bits"
	"regexp"
	"strconv"
	"sync"
)

const (
	mallocAlign = 16
	abortStatus = 128 + 6 // as a shell reports SIGABRT
)

var stdlibFuncs = map[string]*Func{
	"malloc":        {shape: "pl", run: malloc},
	"calloc":        {shape: "pll", run: calloc},
	"realloc":       {shape: "ppl", run: realloc},
	"aligned_alloc": {shape: "pll", run: alignedAlloc},
	"free":          {shape: "vp", run: free},

	"_Znwm":   {shape: "pl", run: malloc},
	"_Znam":   {shape: "pl", run: malloc},
	"_Znwj":   {shape: "pi", run: malloc},
	"_Znaj":   {shape: "pi", run: malloc},
	"_ZdlPv":  {shape: "vp", run: free},
	"_ZdaPv":  {shape: "vp", run: free},
	"_ZdlPvm": {shape: "vpl", run: free},
	"_ZdaPvm": {shape: "vpl", run: free},

	"exit":          {shape: "vi", run: exit},
	"_exit":         {shape: "vi", run: exit},
	"abort":         {shape: "v", run: abort},
	"__assert_fail": {shape: "vppip", run: assertFail},

	"abs":   {shape: "ii", run: abs, Pure: true},
	"labs":  {shape: "ll", run: abs, Pure: true},
	"llabs": {shape: "ll", run: abs, Pure: true},
	"atoi":  {shape: "ip", run: atoi},
	"atol":  {shape: "lp", run: atoi},
	"atoll": {shape: "lp", run: atoi},

	"ffs":   {shape: "ii", run: firstSet, Pure: true},
	"ffsl":  {shape: "il", run: firstSet, Pure: true},
	"ffsll": {shape: "il", run: firstSet, Pure: true},
	"fls":   {shape: "ii", run: lastSet, Pure: true},
	"flsl":  {shape: "il", run: lastSet, Pure: true},
	"flsll": {shape: "il", run: lastSet, Pure: true},

	"isdigit": {shape: "ii", run: func(c *call) Word { return truth(c.unsigned(0)-'0' < 10) }, Pure: true, Precision: ZeroOnly},
	"isascii": {shape: "ii", run: func(c *call) Word { return truth(c.unsigned(0) < 128) }, Pure: true, Precision: ZeroOnly},
	"toascii": {shape: "ii", run: func(c *call) Word { return integer(c.unsigned(0) & 127) }, Pure: true},
	"toupper": {shape: "ii", run: func(c *call) Word { return shiftCase(c, 'a', 'A') }, Pure: true},
	"tolower": {shape: "ii", run: func(c *call) Word { return shiftCase(c, 'A', 'a') }, Pure: true},
}

func (c *call) alloc(size, align uint64, zeroed bool) (block Word) {
	if c.err == nil {
		block, c.err = c.host.Alloc(size, align, zeroed)
	}
	return block
}

func malloc(c *call) Word { return c.alloc(c.unsigned(0), mallocAlign, false) }

func calloc(c *call) Word {
	overflow, size := bits.Mul64(c.unsigned(0), c.unsigned(1))
	if overflow != 0 {
		return Word{}
	}
	return c.alloc(size, mallocAlign, true)
}

func alignedAlloc(c *call) Word {
	if bits.OnesCount64(c.unsigned(0)) != 1 {
		return Word{}
	}
	return c.alloc(c.unsigned(1), max(c.unsigned(0), mallocAlign), false)
}

func realloc(c *call) Word {
	var oldSize uint64
	if c.unsigned(0) != 0 {
		oldSize, c.err = c.host.AllocSize(c.word(0))
	}
	block := c.alloc(c.unsigned(1), mallocAlign, false)
	c.copy(block, c.word(0), min(oldSize, c.unsigned(1)))
	free(c)
	return block
}

func free(c *call) Word {
	if c.err == nil && c.unsigned(0) != 0 {
		c.err = c.host.Free(c.word(0))
	}
	return Word{}
}

func exit(c *call) Word { return c.fail(&ExitError{Status: int(uint8(c.unsigned(0)))}) }

func abort(c *call) Word { return c.fail(&ExitError{Status: abortStatus, Aborted: true}) }

func assertFail(c *call) Word {
	c.output(Stderr, bytes.Join([][]byte{c.textArg(1), []byte(":" + strconv.FormatUint(c.unsigned(2), 10) + ": "),
		c.textArg(3), []byte(": Assertion `"), c.textArg(0), []byte("' failed.\n")}, nil))
	return abort(c)
}

func abs(c *call) Word {
	if c.unsigned(0) == 1<<(c.args[0].Type.Bits-1) {
		return c.undefined("the absolute value of the smallest integer")
	}
	return integer(max(c.signed(0), -c.signed(0)))
}

var leadingInteger = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\s\v]*([-+]?\d+)`) })

func atoi(c *call) Word {
	match := leadingInteger().FindSubmatch(c.textArg(0))
	if match == nil {
		return Word{}
	}
	n, err := strconv.ParseInt(string(match[1]), 10, 64)
	if err != nil {
		return c.undefined("the number does not fit")
	}
	return integer(n)
}

func shiftCase(c *call, from, to int64) Word {
	if letter := c.signed(0) - from; 0 <= letter && letter < 26 {
		return integer(to + letter)
	}
	return c.word(0)
}

func firstSet(c *call) Word { return integer(bits.Len64(c.unsigned(0) & -c.unsigned(0))) }

func lastSet(c *call) Word { return integer(bits.Len64(c.unsigned(0))) }

func truth(holds bool) Word {
	if holds {
		return integer(1)
	}
	return Word{}
}
