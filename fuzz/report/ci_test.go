package report

import (
	"encoding/xml"
	"strings"
	"testing"
)

// hostile is text that would end, or act in, each of the formats. asText is what must be left of it.
const (
	hostile = "</pre><script>document.title='run'</script><img src=x>]]>```|[a](b)*_\\&amp;%0A,::\x1b[2J\x00\xff\u202e\r\n::error::x"
	asText  = "</pre><script>document.title='run'</script><img src=x>]]>```|[a](b)*_\\&amp;%0A,::\ufffd[2J\ufffd\ufffd\ufffd  ::error::x"
)

func TestJUnitKeepsTextAndCounts(t *testing.T) {
	var out strings.Builder
	err := JUnit(&out, hostile, 1.5, []Case{
		{Group: hostile, Name: hostile, Result: Failed, Message: hostile, Details: "a\r\n]]>\x00\n", File: hostile},
		{Name: "known", Result: Skipped, Message: "listed"},
		{Name: "fine", Message: "fired"},
	})
	var read struct {
		Suite junitSuite `xml:"testsuite"`
	}
	if err != nil || xml.Unmarshal([]byte(out.String()), &read) != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	suite := read.Suite
	if suite.Tests != 3 || suite.Failures != 1 || suite.Skipped != 1 || suite.Cases[1].Skipped.Message != "listed" || suite.Cases[2].Output != "fired" {
		t.Error(out.String())
	}
	if c := suite.Cases[0]; c.Name != asText || c.File != asText || *c.Failure != (junitNote{asText, "a\n]]>\ufffd"}) {
		t.Errorf("%+v: %+v", c, c.Failure)
	}
}

func TestAnAnnotationIsOneCommand(t *testing.T) {
	var out strings.Builder
	err := Annotations(&out, []Case{
		{Name: "a::b,file=c", Result: Failed, Message: "100%0A\r::stop", Details: "x\n::error::y\n", File: "d,e.ll"},
		{Name: "fine"},
		{Name: "known", Result: Skipped, Message: "listed"},
	})
	want := "::error title=a%3A%3Ab%2Cfile=c,file=d%2Ce.ll::100%250A ::stop%0Ax%0A::error::y\n::warning title=known::listed\n"
	if err != nil || out.String() != want {
		t.Errorf("%v\n%s", err, &out)
	}
}
