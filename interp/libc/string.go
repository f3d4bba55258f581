package libc

import "bytes"

var stringFuncs = map[string]*Func{
	"memcpy":  {shape: "pppl", Restricts: true, run: memcpy},
	"mempcpy": {shape: "pppl", Restricts: true, run: func(c *call) Word { return memcpy(c).plus(c.unsigned(2)) }},
	"memmove": {shape: "pppl", run: memmove},
	"memset":  {shape: "ppil", run: memset},
	"memcmp":  {shape: "ippl", run: memcmp, Precision: SignOnly},
	"memchr":  {shape: "ppil", run: memchr},
	"strlen":  {shape: "lp", run: func(c *call) Word { return integer(len(c.textArg(0))) }},
	"strnlen": {shape: "lpl", run: func(c *call) Word { return integer(len(c.text(c.word(0), c.unsigned(1)))) }},
	"strcmp":  {shape: "ipp", run: func(c *call) Word { return compareText(c, unbounded) }, Precision: SignOnly},
	"strncmp": {shape: "ippl", run: func(c *call) Word { return compareText(c, c.unsigned(2)) }, Precision: SignOnly},
	"strcpy":  {shape: "ppp", Restricts: true, run: func(c *call) Word { putText(c, c.word(0), c.textArg(1)); return c.word(0) }},
	"stpcpy":  {shape: "ppp", Restricts: true, run: func(c *call) Word { return putText(c, c.word(0), c.textArg(1)) }},
	"strncpy": {shape: "pppl", Restricts: true, run: func(c *call) Word { stpncpy(c); return c.word(0) }},
	"strcat":  {shape: "ppp", Restricts: true, run: func(c *call) Word { return appendText(c, unbounded) }},
	"strncat": {shape: "pppl", Restricts: true, run: func(c *call) Word { return appendText(c, c.unsigned(2)) }},
	"strchr":  {shape: "ppi", run: strchr},
	"strrchr": {shape: "ppi", run: strrchr},
	"strstr":  {shape: "ppp", run: func(c *call) Word { return found(c, bytes.Index(c.textArg(0), c.textArg(1))) }},
	"strspn":  {shape: "lpp", run: func(c *call) Word { return span(c, true) }},
	"strcspn": {shape: "lpp", run: func(c *call) Word { return span(c, false) }},
	"strdup":  {shape: "pp", run: func(c *call) Word { return duplicate(c, unbounded) }},
	"strndup": {shape: "ppl", run: func(c *call) Word { return duplicate(c, c.unsigned(1)) }},
	"strpbrk": {shape: "ppp", run: strpbrk},
	"stpncpy": {shape: "pppl", Restricts: true, run: stpncpy},
	"strlcpy": {shape: "lppl", Restricts: true, run: strlcpy},
	"memrchr": {shape: "ppil", run: memrchr},
	"memccpy": {shape: "pppil", Restricts: true, run: memccpy},
	"bcopy":   {shape: "vppl", run: func(c *call) Word { c.copy(c.word(1), c.word(0), c.unsigned(2)); return Word{} }},
	"bzero":   {shape: "vpl", run: func(c *call) Word { c.fill(c.word(0), 0, c.unsigned(1)); return Word{} }},

	// bcmp promises only zero or not, and a compiler may give either sign.
	"bcmp": {shape: "ippl", run: memcmp, Precision: ZeroOnly},
}

func memcpy(c *call) Word {
	to, from, n := c.unsigned(0), c.unsigned(1), c.unsigned(2)
	if to != from && (to-from < n || from-to < n) {
		return c.undefined("memcpy between overlapping ranges")
	}
	return memmove(c)
}

func memmove(c *call) Word {
	c.copy(c.word(0), c.word(1), c.unsigned(2))
	return c.word(0)
}

func memset(c *call) Word {
	c.fill(c.word(0), byte(c.unsigned(1)), c.unsigned(2))
	return c.word(0)
}

func memcmp(c *call) Word {
	first := bytes.Clone(c.read(c.word(0), c.unsigned(2)))
	return integer(bytes.Compare(first, c.read(c.word(1), c.unsigned(2))))
}

func memchr(c *call) Word {
	for i := uint64(0); i < c.unsigned(2) && c.err == nil; i++ {
		if c.byteAt(c.word(0), i) == byte(c.unsigned(1)) {
			return c.word(0).plus(i)
		}
	}
	return Word{}
}

func compareText(c *call, limit uint64) Word {
	for i := range limit {
		if a, b := c.byteAt(c.word(0), i), c.byteAt(c.word(1), i); a != b || a == 0 {
			return integer(int(a) - int(b))
		}
	}
	return Word{}
}

// putText writes a string and returns the address of its terminator.
func putText(c *call, to Word, text []byte) Word {
	c.write(to, append(text, 0))
	return to.plus(uint64(len(text)))
}

func stpncpy(c *call) Word {
	text := c.text(c.word(1), c.unsigned(2))
	c.fill(c.word(0), 0, c.unsigned(2))
	c.write(c.word(0), text)
	return c.word(0).plus(uint64(len(text)))
}

func appendText(c *call, limit uint64) Word {
	putText(c, c.word(0).plus(uint64(len(c.textArg(0)))), c.text(c.word(1), limit))
	return c.word(0)
}

func strchr(c *call) Word {
	return found(c, bytes.IndexByte(append(c.textArg(0), 0), byte(c.unsigned(1))))
}

func strrchr(c *call) Word {
	return found(c, bytes.LastIndexByte(append(c.textArg(0), 0), byte(c.unsigned(1))))
}

// found points at an index of the first argument, or is null if the index is negative.
func found(c *call, index int) Word {
	if index < 0 {
		return Word{}
	}
	return c.word(0).plus(uint64(index))
}

func span(c *call, inSet bool) Word {
	text, set := c.textArg(0), c.textArg(1)
	n := 0
	for n < len(text) && (bytes.IndexByte(set, text[n]) >= 0) == inSet {
		n++
	}
	return integer(n)
}

func strpbrk(c *call) Word {
	if n := span(c, false).Bits; c.byteAt(c.word(0), n) != 0 {
		return c.word(0).plus(n)
	}
	return Word{}
}

func strlcpy(c *call) Word {
	text := c.textArg(1)
	if room := c.unsigned(2); room > 0 {
		putText(c, c.word(0), text[:min(uint64(len(text)), room-1)])
	}
	return integer(len(text))
}

func memrchr(c *call) Word {
	return found(c, bytes.LastIndexByte(c.read(c.word(0), c.unsigned(2)), byte(c.unsigned(1))))
}

func memccpy(c *call) Word {
	for i := uint64(0); i < c.unsigned(3) && c.err == nil; i++ {
		b := c.byteAt(c.word(1), i)
		if c.write(c.word(0).plus(i), []byte{b}); b == byte(c.unsigned(2)) {
			return c.word(0).plus(i + 1)
		}
	}
	return Word{}
}

func duplicate(c *call, limit uint64) Word {
	text := c.text(c.word(0), limit)
	block := c.alloc(uint64(len(text))+1, mallocAlign, false)
	putText(c, block, text)
	return block
}
