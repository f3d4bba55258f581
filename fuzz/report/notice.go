package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"misfold/corpus"
	"misfold/fuzz/triage"
)

// Notice is what a terminal shows of a finding. It is plain data, so a worker can send it.
type Notice struct {
	Header  corpus.Header
	Command [][]string // the steps of a pipeline that compiles corpus.ReducedFile; they are shown, and never run
	Body    string     // what the pass did, or else the program
}

// NoticeOf describes a finding.
func NoticeOf(finding *triage.Finding) Notice {
	f := finding.Reduced
	return Notice{finding.Header(f), steps(f.Plan, corpus.ReducedFile), cmp.Or(change(f), code(f.Program.Module))}
}

// Text is the notice of a finding that is stored in a file.
func (n Notice) Text(file string) string {
	const mostLines = 60
	var out strings.Builder
	fmt.Fprintf(&out, "%s in %s: %s\n%s\n", Plain(n.Header.Kind), Plain(n.Header.Stage), Plain(file), n.facts(file))
	lines := strings.Split(strings.TrimSuffix(n.Body, "\n"), "\n")
	for _, line := range lines[:min(len(lines), mostLines)] {
		fmt.Fprintf(&out, "  %s\n", Plain(line))
	}
	if len(lines) > mostLines {
		fmt.Fprintf(&out, "  (%d more lines)\n", len(lines)-mostLines)
	}
	return out.String()
}

func (n Notice) facts(file string) string { return factsOf(n.Header, n.commandFor(file)).lines() }

func (n Notice) commandFor(file string) string {
	steps := make([][]string, len(n.Command))
	for i, words := range n.Command {
		steps[i] = slices.Clone(words)
		if at := slices.Index(words, corpus.ReducedFile); at >= 0 {
			steps[i][at] = file
		}
	}
	return shellPipeline(steps)
}
