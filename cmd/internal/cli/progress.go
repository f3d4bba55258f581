package cli

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"misfold/fuzz/report"
)

// progressLine keeps one line on standard error up to date. In a log it adds a line now and then.
type progressLine struct {
	terminal bool
	logged   time.Time
}

const eraseLine = "\r\x1b[K"

func newProgressLine() *progressLine {
	return &progressLine{terminal: isTerminal(os.Stderr), logged: time.Now()}
}

func (p *progressLine) show(text string) {
	const logEvery = 10 * time.Second
	if p.terminal {
		// A line that wrapped could not be erased.
		width, _, _ := term.GetSize(int(os.Stderr.Fd()))
		fmt.Fprintf(os.Stderr, "%s%.*s", eraseLine, cmp.Or(width, 80)-1, text)
	} else if time.Since(p.logged) >= logEvery {
		p.logged = time.Now()
		fmt.Fprintln(os.Stderr, text)
	}
}

// clear makes way for other output.
func (p *progressLine) clear() {
	if p.terminal {
		fmt.Fprint(os.Stderr, eraseLine)
	}
}

// clearingFor makes way before each finding is announced.
func (p *progressLine) clearingFor(announce func(report.Notice, string)) func(report.Notice, string) {
	return func(notice report.Notice, file string) {
		p.clear()
		announce(notice, file)
	}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
