// Package report presents findings and counts. Whatever comes from IR or from a tool stays plain text.
package report

import (
	"fmt"
	"strings"

	"github.com/kballard/go-shellquote"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/corpus"
	"misfold/fuzz/oracle"
	"misfold/fuzz/triage"
)

// facts are what a reader needs to know of a finding besides its IR, a line each.
func facts(finding *triage.Finding, file string) string {
	f, h := finding.Reduced, finding.Header(finding.Reduced)
	var out strings.Builder
	line := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&out, "  %-9s %s\n", label+":", Plain(value))
		}
	}
	line("problem", h.Problem)
	if !strings.Contains(h.Problem, h.Cause) {
		line("cause", h.Cause)
	}
	line("input", h.Input)
	line("expected", h.Expected)
	line("actual", h.Actual)
	line("compiler", f.Plan.FirstTool().Name())
	line("command", Command(f.Plan, file))
	line("plant", h.Plant)
	for note := range strings.SplitSeq(h.Notes, "\n") {
		line("note", note)
	}
	return out.String()
}

// Command is a shell command that compiles a file as a plan does.
func Command(plan oracle.Plan, file string) string {
	var steps []string
	if plan.Optimizer != nil {
		steps, file = append(steps, shellquote.Join(plan.Optimizer.Command(plan.Passes, file)...)), "-"
	}
	if plan.CodeGenerator != nil {
		steps = append(steps, shellquote.Join(plan.CodeGenerator.Command(plan.Targets[0], file)...))
	}
	return strings.Join(steps, " | ")
}

// code is a module's globals and function bodies, without what is the same in every file.
func code(m *ir.Module) string {
	var out strings.Builder
	for line := range strings.Lines(string(asm.Print(m))) {
		if word, _, _ := strings.Cut(line, " "); word != "target" && word != "source_filename" && word != "declare" && word != ";" && word != "\n" {
			out.WriteString(line)
		}
	}
	return out.String()
}

// change is what the guilty pass did, as a diff. It is empty if the optimiser is not at fault or did not finish.
func change(f *oracle.Failure) string {
	if f.Plan.CodeGenerator != nil || f.Optimized == nil {
		return ""
	}
	return Diff(code(f.Program.Module), code(f.Optimized.Module))
}

// Text describes a finding for a terminal.
func Text(finding *triage.Finding, file string) string {
	const mostLines = 60
	f := finding.Reduced
	body := change(f)
	if body == "" {
		body = code(f.Program.Module)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s in %s: %s\n%s\n", f.Kind, Plain(finding.Stage), Plain(file), facts(finding, file))
	lines := strings.Split(strings.TrimSuffix(body, "\n"), "\n")
	for _, line := range lines[:min(len(lines), mostLines)] {
		fmt.Fprintf(&out, "  %s\n", Plain(line))
	}
	if len(lines) > mostLines {
		fmt.Fprintf(&out, "  (%d more lines)\n", len(lines)-mostLines)
	}
	return out.String()
}

// Markdown is a report that is ready to paste into a bug tracker.
func Markdown(finding *triage.Finding) (string, error) {
	f := finding.Reduced
	source, err := f.Plan.FirstTool().Print(f.Program.Module)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	section := func(lead, language, text string) {
		if text == "" {
			return
		}
		fence := "```"
		for strings.Contains(text, fence) {
			fence += "`"
		}
		fmt.Fprintf(&out, "%s\n\n%s%s\n%s\n%s\n\n", lead, fence, language, strings.Trim(text, "\n"), fence)
	}
	section(fmt.Sprintf("# %s in `%s`", f.Kind, strings.ReplaceAll(Plain(finding.Stage), "`", "'")), "text", facts(finding, corpus.ReducedFile))
	section("`"+corpus.ReducedFile+"`:", "llvm", string(source))
	if diff := change(f); diff != "" {
		section("What the pass does:", "diff", diff)
		section("Both runs:", "text", f.Explain(asm.FormatInstr))
		section("For Alive2:", "llvm", string(asm.Print(alivePair(f.Program.Entry, f.Optimized))))
	}
	out.WriteString("Found and reduced by misfold, a fuzzer.\n")
	return out.String(), nil
}

// alivePair is one module with a function as @src and its optimised form as @tgt, on the same variables.
func alivePair(source, target *ir.Func) *ir.Module {
	const optimizedPrefix = "tgt."
	pair := source.Module.Clone()
	pair.Rename(pair.Lookup(source.Name), "src")
	pair.Import(target.Module, func(g *ir.Global) string {
		switch {
		case g == target.Global:
			return "tgt"
		case g.IsDeclaration():
			return g.Name
		}
		return optimizedPrefix + g.Name
	})
	twin := func(g *ir.Global) *ir.Value {
		name, optimized := strings.CutPrefix(g.Name, optimizedPrefix)
		if own := pair.Lookup(name); optimized && g.Func == nil && own != nil && own.ValueType == g.ValueType {
			return own.Ref
		}
		return nil
	}
	pair.ReplaceGlobals(twin)
	pair.Remove(func(g *ir.Global) bool { return twin(g) != nil })
	return pair
}
