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

// Command is a shell command that compiles a file as a plan does.
func Command(plan oracle.Plan, file string) string { return shellPipeline(steps(plan, file)) }

func steps(plan oracle.Plan, file string) (steps [][]string) {
	if plan.Optimizer != nil {
		steps, file = append(steps, plan.Optimizer.Command(plan.Passes, file)), "-"
	}
	if plan.CodeGenerator != nil {
		steps = append(steps, plan.CodeGenerator.Command(plan.Targets[0], file))
	}
	return steps
}

func shellPipeline(steps [][]string) string {
	commands := make([]string, len(steps))
	for i, words := range steps {
		commands[i] = shellquote.Join(words...)
	}
	return strings.Join(commands, " | ")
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

// Markdown is a report that is ready to paste into a bug tracker.
func Markdown(finding *triage.Finding) (string, error) {
	f := finding.Reduced
	source, err := f.Plan.FirstTool().Print(f.Program.Module)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	section := func(lead, language, text string) {
		if text != "" {
			out.WriteString(lead + "\n\n" + fenced(language, text))
		}
	}
	section(fmt.Sprintf("# %s in `%s`", f.Kind, strings.ReplaceAll(Plain(finding.Stage), "`", "'")), "text", NoticeOf(finding).facts(corpus.ReducedFile))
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
