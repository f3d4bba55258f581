package main

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var (
	// example matches a command that stands indented, after a prompt, or as a step of a workflow.
	example  = regexp.MustCompile(`(?m)^(?:\$ | {4,}(?:(?:- )?run: )?)(?:bin/)?((?:misfold|reduce) (?:.*\\\n)*.*)$`)
	llvmTool = regexp.MustCompile(`\b(?:opt|llc)-\d+\b`)
)

// TestManual runs the commands that the README and each page show.
func TestManual(t *testing.T) {
	shown := 0
	for page, text := range pages(t) {
		if example.MatchString(text) {
			shown++
			t.Run(filepath.Base(page), func(t *testing.T) { runExamples(t, text) })
		}
	}
	if shown == 0 {
		t.Error("no page shows a command")
	}
}

// TestHelp runs the examples that each command's help must have.
func TestHelp(t *testing.T) {
	commands := regexp.MustCompile(`(?m)^  ([a-z]+)  `).FindAllStringSubmatch(help(t, ""), -1)
	if len(commands) == 0 {
		t.Fatal("the help lists no commands")
	}
	for _, command := range append(commands, []string{"", ""}) {
		t.Run(command[1], func(t *testing.T) {
			_, examples, _ := strings.Cut(help(t, command[1]), "\nExample")
			if examples, _, _ = strings.Cut(examples, "\nFlags:"); !example.MatchString(examples) {
				t.Fatal("the help has no example")
			}
			runExamples(t, strings.Split(examples, "\nArguments:")[0])
		})
	}
}

func help(t *testing.T, command string) string {
	text, err := exec.Command("misfold", append(strings.Fields(command), "--help")...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// runExamples runs the commands in a text, in order, among the files of testdata/manual/files.txtar.
// A command may find something or nothing, but must not be refused.
func runExamples(t *testing.T, text string) {
	t.Parallel()
	dir := t.TempDir()
	files, err := txtar.ParseFile("testdata/manual/files.txtar")
	if err != nil {
		t.Fatal(err)
	}
	if err := txtar.Write(files, dir); err != nil {
		t.Fatal(err)
	}
	corpus, err := filepath.Abs("../../corpus")
	if err := cmp.Or(err, os.Symlink(corpus, filepath.Join(dir, "corpus"))); err != nil {
		t.Fatal(err)
	}
	shell := func(line string) {
		command := exec.Command("bash", "-o", "pipefail", "-c", "source ./short.sh\n"+line)
		command.Dir = dir
		output, err := command.CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1 && exit.ExitCode() != 3) {
			t.Errorf("%s\n%v\n%s", line, err, output)
		}
	}
	shell("bash -e prepare.sh || exit 2")
	for _, match := range example.FindAllStringSubmatch(text, -1) {
		if tool := missingTool(match[1]); tool != "" {
			t.Logf("skipped for want of %s: %s", tool, match[1])
		} else {
			shell(match[1])
		}
	}
}

func missingTool(line string) string {
	tools := llvmTool.FindAllString(line, -1)
	if strings.Contains(line, "/bin/") || strings.Contains(line, "llvm22") {
		tools = append(tools, "opt-22", "llc-22") // they also stand in for a build of LLVM
	}
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			return tool
		}
	}
	return ""
}

// TestLinks follows each link from one page to a file or a heading of the project.
func TestLinks(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^():#]*)(?:#([^()]+))?\)`)
	for page, text := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target, err := os.ReadFile(filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page))))
			heading := regexp.MustCompile(`(?mi)^#+ \W*` + strings.ReplaceAll(match[2], "-", `\W*`) + `\W*$`)
			if err != nil || match[2] != "" && !heading.Match(target) {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}

// pages gives the text of the README and the docs, by path.
func pages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../../docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}
