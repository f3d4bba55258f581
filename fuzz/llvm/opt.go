package llvm

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/fuzz/oracle"
	"misfold/fuzz/process"
)

// Opt is an opt command.
type Opt struct {
	*tool
	pipeline string // if the command names one

	mu         sync.Mutex
	layouts    map[[2]string]*ir.Layout // what opt makes of a triple and a layout
	offered    []passInfo
	parameters map[string][]string // that hunts vary, by pass
}

// OpenOpt makes sure that a command is a working opt.
func OpenOpt(ctx context.Context, command string, timeout time.Duration) (*Opt, error) {
	t, err := openTool(ctx, "opt", command, timeout)
	if err != nil {
		return nil, err
	}
	o := &Opt{tool: t, layouts: map[[2]string]*ir.Layout{}}
	var legacy []string // -instcombine, as older versions spell it
	t.words = slices.DeleteFunc(t.words, func(word string) bool {
		name, _ := splitFlag(word)
		if word != name && known(name) {
			legacy = append(legacy, name)
		}
		return word != name && known(name)
	})
	if pipeline, ok := flagValue(t.fixed, "passes"); ok {
		o.pipeline = pipeline
	} else if level, ok := flagValue(t.fixed, "O"); ok {
		o.pipeline = "default<O" + level + ">"
	} else if legacy != nil {
		o.pipeline = sequence(legacy)
	}
	t.fixed = withoutFlags(t.fixed, "passes", "O")
	return o, nil
}

// Pipeline is the passes that the command names, if any.
func (o *Opt) Pipeline() string { return o.pipeline }

// Passes is a pipeline that the user chose, with the command's options. It makes sure that opt accepts them.
func (o *Opt) Passes(ctx context.Context, pipeline string) (oracle.Passes, error) {
	passes := oracle.Passes{Pipeline: pipeline, Flags: o.fixed}
	_, err := o.probe(ctx, o.args(passes), nil)
	return passes, err
}

// PassesFromFile is Passes for what a finding asks for. The user's own pipeline, if there is one, and the
// command's options come first.
func (o *Opt) PassesFromFile(ctx context.Context, own string, asked oracle.Passes) (oracle.Passes, error) {
	if own != "" {
		asked.Pipeline = own
	} else if err := vetPipeline(asked.Pipeline); err != nil {
		return asked, err
	}
	if err := vetFlags(asked.Flags); err != nil {
		return asked, err
	}
	asked.Flags = fillIn(o.fixed, asked.Flags)
	_, err := o.probe(ctx, o.args(asked), nil)
	return asked, err
}

func (o *Opt) args(passes oracle.Passes) []string {
	if o.major >= firstWithFixpointCheck {
		passes.Pipeline = withoutFixpointCheck(passes.Pipeline)
	}
	args := slices.Clip(passes.Flags)
	// Unless told not to, the vectoriser takes a forced width, or a loop's hint, as leave to reorder float arithmetic.
	const hintsReorder = "hints-allow-reordering"
	if (strings.Contains(passes.Pipeline, "loop-vectorize") || strings.Contains(passes.Pipeline, "default<")) && !hasFlag(o.words, hintsReorder) {
		args = append(args, "-"+hintsReorder+"=false")
	}
	return append(args, "-passes="+passes.Pipeline, "-S")
}

// Command is the words that run the passes on a file.
func (o *Opt) Command(passes oracle.Passes, file string) []string {
	return slices.Concat(o.words, o.args(passes), []string{file})
}

// Adapt gives m the layout that opt uses for it, and drops what the version cannot read.
func (o *Opt) Adapt(ctx context.Context, m *ir.Module, passes oracle.Passes) error {
	if triple, ok := flagValue(passes.Flags, "mtriple"); ok {
		m.Triple = triple
	}
	layout, err := o.layoutFor(ctx, m)
	if err != nil {
		return err
	}
	m.SetLayout(layout)
	return o.tooOld(asm.Downgrade(m, o.major))
}

// layoutFor asks opt, since newer versions infer a layout from the triple and amend old ones.
func (o *Opt) layoutFor(ctx context.Context, m *ir.Module) (*ir.Layout, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	key := [2]string{m.Triple, m.Layout.Text}
	if layout := o.layouts[key]; layout != nil || m.Triple == "" && m.Layout.Text == "" {
		return cmp.Or(layout, m.Layout), nil
	}
	empty := ir.NewModule()
	empty.Triple, empty.Layout = m.Triple, m.Layout
	text, err := o.Print(empty)
	if err != nil {
		return nil, err
	}
	run, err := o.probe(ctx, []string{"-S"}, text)
	if err != nil {
		return nil, err
	}
	layout, err := layoutIn(run.Stdout)
	if err != nil {
		return nil, o.refusal("uses a layout that we cannot read", err.Error())
	}
	o.layouts[key], o.layouts[[2]string{m.Triple, layout.Text}] = layout, layout
	return layout, nil
}

// Optimize runs opt, which cannot be bisected within a pass.
func (o *Opt) Optimize(ctx context.Context, modules []*ir.Module, passes oracle.Passes, limit oracle.Limit) []oracle.Optimized {
	results := make([]oracle.Optimized, len(modules))
	b := batch{tool: o.within(limit), modules: modules, args: o.args(passes)}
	b.fail = func(member int, err error) { results[member].Err = err }
	b.deliver = func(run *process.Result, members []int) error {
		merged, err := o.read(run.Stdout)
		if err != nil {
			return err
		}
		for i, part := range unmerge(merged, members) {
			results[members[i]].Module = part
		}
		return nil
	}
	b.runAll(ctx)
	return results
}

// read takes output that has passed LLVM's own verifier, so a complaint of ours is no finding.
func (o *Opt) read(text []byte) (*ir.Module, error) {
	m, err := asm.ParseFrom("output", text, o.major)
	if err != nil {
		return nil, o.refusal("prints IR that we cannot read", err.Error())
	}
	return m, nil
}
