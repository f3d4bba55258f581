package libc

var stdioFuncs = map[string]*Func{
	"printf":   {shape: "ip.", run: func(c *call) Word { return c.output(Stdout, c.format(0)) }},
	"fprintf":  {shape: "ipp.", run: func(c *call) Word { return c.output(c.stream(0), c.format(1)) }},
	"sprintf":  {shape: "ipp.", Restricts: true, run: func(c *call) Word { return printInto(c, unbounded, 1) }},
	"snprintf": {shape: "iplp.", Restricts: true, run: func(c *call) Word { return printInto(c, c.unsigned(1), 2) }},
	"puts":     {shape: "ip", run: puts, Precision: NonNegative},
	"fputs":    {shape: "ipp", run: fputs, Precision: NonNegative},
	"putchar":  {shape: "ii", run: func(c *call) Word { return putByte(c, Stdout) }},
	"putc":     {shape: "iip", run: func(c *call) Word { return putByte(c, c.stream(1)) }},
	"fputc":    {shape: "iip", run: func(c *call) Word { return putByte(c, c.stream(1)) }},
	"fwrite":   {shape: "lpllp", run: fwrite},
	"fflush":   {shape: "ip", run: func(*call) Word { return Word{} }},
}

func (c *call) stream(i int) Stream {
	stream := Stream(c.unsigned(i))
	if stream != Stdout && stream != Stderr {
		c.unmodelled("a stream other than stdout and stderr")
	}
	return stream
}

// output returns the number of bytes.
func (c *call) output(to Stream, data []byte) Word {
	if c.err == nil && len(data) > 0 {
		c.host.Output(to, data)
	}
	return integer(len(data))
}

func puts(c *call) Word { return c.output(Stdout, append(c.textArg(0), '\n')) }

func fputs(c *call) Word { return c.output(c.stream(1), c.textArg(0)) }

func putByte(c *call, to Stream) Word {
	c.output(to, []byte{byte(c.unsigned(0))})
	return integer(c.unsigned(0) & 0xff)
}

func fwrite(c *call) Word {
	size := c.unsigned(1) * c.unsigned(2)
	if size == 0 {
		return Word{}
	}
	c.output(c.stream(3), c.read(c.word(0), size))
	return c.word(2)
}

func printInto(c *call, room uint64, formatArg int) Word {
	text := c.format(formatArg)
	if room > 0 {
		putText(c, c.word(0), text[:min(uint64(len(text)), room-1)])
	}
	return integer(len(text))
}
