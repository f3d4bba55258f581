package report

import (
	"strings"
	"unicode"
)

// Plain makes text safe for a terminal, on one line.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return ' '
		} else if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// plainLines is Plain for text that keeps its lines.
func plainLines(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, Plain(strings.TrimRight(line, "\r\n")))
	}
	return strings.Join(lines, "\n")
}
