package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

// Case is one thing that a run tested, as a CI system lists it.
type Case struct {
	Group, Name string
	Result      Result
	Message     string // one line
	Details     string // any number of lines
	File        string // what the case is about, if anything
	Line        int    // in that file, or 0
}

// Result is how a Case went.
type Result uint8

// The results.
const (
	Passed  Result = iota
	Failed         // fails the run
	Skipped        // is worth a look, but does not fail the run
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Group   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	File    string     `xml:"file,attr,omitempty"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Details string `xml:",chardata"`
}

// JUnit writes cases as one suite, which took some seconds.
func JUnit(w io.Writer, name string, seconds float64, cases []Case) error {
	suite := junitSuite{Name: Plain(name), Tests: len(cases), Time: fmt.Sprintf("%.3f", seconds)}
	for _, c := range cases {
		entry := junitCase{Group: Plain(c.Group), Name: Plain(c.Name), File: Plain(c.File)}
		note := &junitNote{Plain(c.Message), plainLines(c.Details)}
		switch c.Result {
		case Failed:
			entry.Failure = note
			suite.Failures++
		case Skipped:
			entry.Skipped = note
			suite.Skipped++
		case Passed:
			entry.Output = c.text()
		}
		suite.Cases = append(suite.Cases, entry)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func (c Case) text() string {
	return strings.Trim(Plain(c.Message)+"\n"+plainLines(c.Details), "\n")
}

// Annotations writes workflow commands for GitHub Actions: an error for each failed case, a warning for each skipped one.
func Annotations(w io.Writer, cases []Case) error {
	inMessage := strings.NewReplacer("%", "%25", "\n", "%0A")
	inProperty := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	var out strings.Builder
	for _, c := range cases {
		if c.Result == Passed {
			continue
		}
		properties := "title=" + inProperty.Replace(Plain(c.Name))
		if c.File != "" {
			properties += ",file=" + inProperty.Replace(Plain(c.File))
		}
		if c.Line > 0 {
			properties += fmt.Sprint(",line=", c.Line)
		}
		level := [...]string{Failed: "error", Skipped: "warning"}[c.Result]
		fmt.Fprintf(&out, "::%s %s::%s\n", level, properties, inMessage.Replace(c.text()))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// JUnit writes the findings as cases, after one for the programs as a whole.
func (s Summary) JUnit(w io.Writer) error {
	programs := Case{Group: "campaign", Name: "programs", Message: fmt.Sprintf("%d of %d programs were decided", s.OK+s.Failed, s.Programs)}
	if s.OK+s.Failed == 0 {
		programs.Result = Skipped
	}
	return JUnit(w, "misfold", s.Seconds, append([]Case{programs}, s.Cases()...))
}
