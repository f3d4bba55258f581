package subject

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"misfold/fuzz/builtin"
	"misfold/fuzz/llvm"
	"misfold/fuzz/oracle"
)

// Terms describe a subject to another machine. Like a finding's header they select among known options,
// and never name a program or a path.
type Terms struct {
	Opt, LLC               ToolTerms
	Passes, Targets, Plant string
	ABI, EachPass, Isolate bool
	Timeout                time.Duration
}

// ToolTerms describe an opt or an llc. They are empty if none is under test.
type ToolTerms struct {
	Name    string   // with the version
	Options []string // that a file may select
	Others  []string // only their names: each machine must give these itself
}

func (t ToolTerms) String() string {
	options := slices.Concat(t.Options, t.Others)
	slices.Sort(options)
	return strings.Join(slices.Insert(options, 0, cmp.Or(t.Name, "none")), " ")
}

// Terms are those on which other machines can share a hunt of this subject.
func (s *Subject) Terms(ctx context.Context) (terms Terms, err error) {
	c := s.choice
	terms = Terms{Passes: cmp.Or(c.Passes, s.passes.Pipeline), Targets: c.Targets, Plant: c.Plant,
		ABI: c.ABI, EachPass: c.EachPass, Isolate: c.Isolation == builtin.Isolated, Timeout: c.Timeout}
	if s.optimizer != nil {
		terms.Opt = termsOf(s.optimizer)
	}
	if s.codegen != nil {
		// For --abi this is the llc of the pair.
		llc, err := s.tools.codeGenerator(ctx, cmp.Or(c.LLC, builtin.Compiler), c.Plant)
		if err != nil {
			return terms, err
		}
		terms.LLC = termsOf(llc)
	}
	return terms, nil
}

func termsOf(tool oracle.Tool) ToolTerms {
	terms := ToolTerms{Name: tool.Name()}
	if tool, ok := tool.(interface{ Options() (_, _ []string) }); ok {
		terms.Options, terms.Others = tool.Options()
	}
	return terms
}

// Meet is the choice that tests the same subject on this machine, with the user's commands for opt and llc.
// Where there is none, it takes the installed tool of that version. Its error says why the terms cannot be met.
func (t Terms) Meet(ctx context.Context, opt, llc string) (choice Choice, err error) {
	choice = Choice{Targets: t.Targets, Plant: t.Plant, ABI: t.ABI, EachPass: t.EachPass, Timeout: t.Timeout}
	if t.Isolate {
		choice.Isolation = builtin.Isolated
	}
	tools := &toolbox{timeout: t.Timeout}
	if choice.Opt, err = t.Opt.command(ctx, tools, "opt", opt); err != nil {
		return choice, err
	}
	if choice.LLC, err = t.LLC.command(ctx, tools, "llc", llc); err != nil {
		return choice, err
	}
	if choice.Passes, err = t.passesFor(ctx, tools, choice.Opt); err != nil {
		return choice, err
	}
	s, err := Open(ctx, choice)
	if err != nil {
		return choice, err
	}
	own, err := s.Terms(ctx)
	return choice, cmp.Or(err, differ("opt", t.Opt.String(), own.Opt.String()), differ("llc", t.LLC.String(), own.LLC.String()),
		differ("pipeline", t.Passes, own.Passes))
}

func differ(what, wanted, own string) error {
	if wanted == own {
		return nil
	}
	return fmt.Errorf("the hunt's %s is %q, and this worker's is %q", what, wanted, own)
}

func (t ToolTerms) command(ctx context.Context, tools *toolbox, role, own string) (command string, err error) {
	if t.Name == "" {
		return "", nil
	} else if command = own; own == "" {
		if command, err = tools.commandFor(ctx, role, t.Name); err != nil {
			return "", fmt.Errorf("the hunt's %s is %q, which is not installed; name it with --%s", role, t.Name, role)
		}
	}
	return llvm.WithOptions(command, t.Options)
}

// passesFor vets the pipeline. It is empty if the command has one of its own.
func (t Terms) passesFor(ctx context.Context, tools *toolbox, command string) (string, error) {
	if command == "" || t.Passes == "" || t.Passes == RandomPasses {
		return t.Passes, nil
	}
	opt, err := tools.optimizer(ctx, command, "")
	if err != nil || opt.Pipeline() != "" {
		return "", err
	}
	if _, err := opt.PassesFromFile(ctx, "", oracle.Passes{Pipeline: t.Passes}); err != nil {
		return "", fmt.Errorf("the hunt's pipeline %q is not one that a worker takes from the network; name it in --opt", t.Passes)
	}
	return t.Passes, nil
}
