package subject_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"misfold/fuzz/subject"
)

func TestTermsAreMetOrRefused(t *testing.T) {
	for _, tool := range []string{"opt-19", "opt-22", "llc-22"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	gvn, keep := subject.Choice{Opt: "opt-22 -passes=gvn -mtriple=aarch64"}, func(*subject.Terms) {}
	for _, test := range []struct {
		hunt      subject.Choice
		edit      func(*subject.Terms)
		opt, want string // the worker's flag, and its command and passes or a part of its error
	}{
		{subject.Choice{Plant: "fcmp-undef", Passes: "gvn"}, keep, "", "builtin: gvn"},
		{subject.Choice{LLC: "llc-22", ABI: true}, keep, "opt-19", ": "},
		{gvn, keep, "", "opt-22 -mtriple=aarch64: gvn"},
		{gvn, keep, "opt-22 -passes=gvn", "opt-22 -passes=gvn -mtriple=aarch64: "},
		{gvn, keep, "opt-19", `and this worker's is "LLVM 19.`},
		{gvn, keep, "opt-22 -passes=sroa", `pipeline is "gvn", and this worker's is "sroa"`},
		{subject.Choice{Opt: "opt-22 -enable-pre=false"}, keep, "", ` -enable-pre", and this worker's`},
		{subject.Choice{}, keep, "opt-22", `the hunt's opt is "builtin`},
		{gvn, func(t *subject.Terms) { t.Opt.Name = "sh 22" }, "", "not installed"},
		{gvn, func(t *subject.Terms) { t.Opt.Options = []string{"-load-pass-plugin=p.so"} }, "", "may not select the option"},
		{gvn, func(t *subject.Terms) { t.Passes = "dot-cfg" }, "", "not one that a worker takes from the network"},
		{subject.Choice{}, func(t *subject.Terms) { t.Plant = "nettle" }, "", "unknown plant"},
		{subject.Choice{}, func(t *subject.Terms) { t.Targets = "vax" }, "", "unknown target"},
	} {
		test.hunt.Timeout = time.Minute
		s, err := subject.Open(t.Context(), test.hunt)
		if err != nil {
			t.Fatal(err)
		}
		terms, err := s.Terms(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		test.edit(&terms)
		choice, err := terms.Meet(t.Context(), test.opt, "")
		if met := choice.Opt + ": " + choice.Passes; err == nil && met != test.want {
			t.Errorf("%+v is met with %q, want %q", terms, met, test.want)
		} else if err != nil && (!strings.Contains(err.Error(), test.want) || strings.HasSuffix(test.want, ": ")) {
			t.Errorf("%+v: %v, want %q", terms, err, test.want)
		}
	}
}
