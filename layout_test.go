package misfold_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport lists, for each top folder, what it may import besides itself.
var mayImport = map[string][]string{
	"cmd":      {"fuzz", "targets", "interp", "emu", "reduce", "corpus", "compiler"},
	"bench":    {"fuzz/gen", "targets", "corpus", "compiler"},
	"fuzz":     {"targets", "interp", "emu", "reduce", "corpus", "compiler"},
	"targets":  {"compiler/codegen", "compiler/door", "compiler/ir", "compiler/object"},
	"interp":   {"compiler/ir"},
	"emu":      {"compiler/object"},
	"reduce":   {"compiler/ir"},
	"corpus":   {"compiler/ir", "compiler/asm"},
	"compiler": {},
}

func list(t *testing.T, args ...string) []string {
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestImportsPointDown(t *testing.T) {
	for _, line := range list(t, "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "./...") {
		paths := strings.Fields(line)
		folder, _, _ := strings.Cut(strings.TrimPrefix(paths[0], "misfold/"), "/")
		allowed, known := mayImport[folder]
		if !known {
			t.Errorf("%s is in no folder of the layout", paths[0])
		}
		for _, path := range paths[1:] {
			own, isOurs := strings.CutPrefix(path, "misfold/")
			holds := func(above string) bool { return strings.HasPrefix(own+"/", above+"/") }
			if isOurs && !holds(folder) && !slices.ContainsFunc(allowed, holds) {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
}

func TestArchitectureNamesEveryPart(t *testing.T) {
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range list(t, "./cmd/...", "./fuzz/...", "./compiler/...") {
		parts := strings.Split(path, "/")
		if len(parts) == 3 && !strings.Contains(string(page), "`"+parts[2]+"`") {
			t.Errorf("docs/architecture.md does not name %s", path)
		}
	}
}

// Unicorn is GPL and may abort, so it stays out of the process that users run.
func TestOnlyTheEmulatorLinksUnicorn(t *testing.T) {
	if slices.Contains(list(t, "-deps", "./cmd/misfold", "./cmd/reduce", "./cmd/misfold-fleet"), "misfold/emu/unicorn") {
		t.Error("misfold depends on emu/unicorn")
	}
}

// NATS would add a third to the start of every command.
func TestOnlyTheFleetLinksNATS(t *testing.T) {
	if slices.Contains(list(t, "-deps", "./cmd/misfold", "./cmd/reduce"), "github.com/nats-io/nats.go") {
		t.Error("misfold depends on NATS")
	}
}
