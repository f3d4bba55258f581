package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Markdown writes a page for a tracker, or for the summary of a CI job.
func (s Summary) Markdown(w io.Writer) error {
	const mostReasons = 20
	var out strings.Builder
	fmt.Fprintf(&out, "# misfold report on %s\n\n%s\n\n", codeSpan(s.Dir), s.headline())
	entries := s.entries()
	if len(entries) > 0 {
		out.WriteString("| status | finding | cause | name |\n| --- | --- | --- | --- |\n")
		for _, e := range entries {
			fmt.Fprintf(&out, "| %s | %s | %s | %s |\n", e.Standing(), codeSpan(e.Title()), codeSpan(cmp.Or(e.Cause, e.Problem)), codeSpan(e.Name()))
		}
		out.WriteString("\n")
	}
	fmt.Fprintf(&out, "## Programs\n\n%s in %s of hunting.\n\n", grouped(s.Programs), duration(s.Seconds))
	writeCounts(&out, "verdict", s.verdicts())
	writeCounts(&out, "why undecided", commonest(s.Reasons)[:min(len(s.Reasons), mostReasons)])
	writeCoverage(&out, coverageOf(s.Coverage))
	for _, e := range entries {
		writeEntry(&out, e)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func writeCounts(out *strings.Builder, heading string, counts []count) {
	if len(counts) == 0 {
		return
	}
	fmt.Fprintf(out, "| %s | programs |\n| --- | ---: |\n", heading)
	for _, c := range counts {
		fmt.Fprintf(out, "| %s | %s |\n", codeSpan(c.Name), grouped(c.N))
	}
	out.WriteString("\n")
}

func writeCoverage(out *strings.Builder, c coverage) {
	if c.Stages == nil && c.Passes == nil {
		return
	}
	out.WriteString("## Coverage\n\n")
	writeCounts(out, "changed by", c.Passes)
	if c.Stages == nil {
		return
	}
	fmt.Fprintf(out, "<details><summary>%d of %d built-in rules fired</summary>\n\n", c.Fired, c.Rules)
	out.WriteString("| stage | rules fired | never fired |\n| --- | ---: | --- |\n")
	for _, stage := range c.Stages {
		fmt.Fprintf(out, "| %s | %d of %d | %s |\n", codeSpan(stage.Name), len(stage.Fired), stage.Rules(), codeSpan(strings.Join(stage.Never, " ")))
	}
	out.WriteString("\n</details>\n\n")
}

func writeEntry(out *strings.Builder, e entry) {
	fmt.Fprintf(out, "## %s: %s\n\n", codeSpan(e.Name()), e.Standing())
	if remark := e.Remark(); remark != "" {
		out.WriteString(codeSpan(remark) + "\n\n")
	}
	if e.Result != Passed {
		shown := e.Evidence()
		out.WriteString(fenced("text", shown.Facts.lines()) + fenced("diff", shown.Diff) + fenced("llvm", shown.IR))
	}
}

// codeSpan is text as code on one line, where it can neither link to anything nor mention anybody.
func codeSpan(text string) string {
	if text = strings.TrimSpace(Plain(text)); text == "" {
		return ""
	} else if !strings.ContainsAny(text, "`|") {
		return "`" + text + "`"
	}
	// Readers of Markdown differ on how to escape those two in a table, but all know character references.
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPunct(r) || unicode.IsSymbol(r) {
			fmt.Fprintf(&out, "&#%d;", r)
		} else {
			out.WriteRune(r)
		}
	}
	return "<code>" + out.String() + "</code>"
}

// fenced is a block of code that its text cannot end, or nothing for no text.
func fenced(language, text string) string {
	if text == "" {
		return ""
	}
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fmt.Sprintf("%s%s\n%s\n%s\n\n", fence, language, strings.Trim(text, "\n"), fence)
}

// fencedIn is the text of the first block that fenced has written in a language.
func fencedIn(markdown, language string) string {
	var fence, tag, text string
	for line := range strings.Lines(markdown) {
		switch line = strings.TrimRight(line, "\r\n"); {
		case fence == "" && strings.HasPrefix(line, "```"):
			tag = strings.TrimLeft(line, "`")
			fence = strings.TrimSuffix(line, tag)
		case fence != "" && line == fence && tag == language:
			return text
		case line == fence:
			fence = ""
		case fence != "" && tag == language:
			text += line + "\n"
		}
	}
	return ""
}
