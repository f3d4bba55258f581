package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressLine keeps one line on standard error up to date. In a log it adds a line now and then.
type progressLine struct {
	bar    *progressbar.ProgressBar // nil unless there is a terminal
	logged time.Time
}

func newProgressLine() *progressLine {
	p := &progressLine{logged: time.Now()}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		p.bar = progressbar.NewOptions(-1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSpinnerType(14),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetElapsedTime(false), progressbar.OptionSetPredictTime(false))
	}
	return p
}

func (p *progressLine) show(text string) {
	const logEvery = 10 * time.Second
	if p.bar != nil {
		p.bar.Describe(text)
	} else if time.Since(p.logged) >= logEvery {
		p.logged = time.Now()
		fmt.Fprintln(os.Stderr, text)
	}
}

// clear makes way for other output.
func (p *progressLine) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
