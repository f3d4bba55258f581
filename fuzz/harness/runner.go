package harness

import (
	"errors"
	"slices"
	"strings"

	"misfold/compiler/object"
	"misfold/emu"
	"misfold/emu/qemu"
	"misfold/emu/sidecar"
)

// Runner owns the emulators of one worker, and starts each when it is first needed. Its zero value is ready.
//
// Its errors and those of what it returns are of two kinds. An emu.UnsupportedError concerns one program or
// one target. Any other means that emulation does not work at all, as when misfold-emu is missing.
type Runner struct {
	// Only, if it is emu.Unicorn or emu.Qemu, keeps the other executor out of use.
	Only string

	unicorn sidecar.Executor
	qemu    qemu.Executor
	guests  []*guest
}

// guest is an emu.Guest, with what is loaded in it.
type guest struct {
	*emu.Guest
	queue
	executor  string
	machine   *emu.Machine
	err       error // why there is none
	libraries map[*Target]library
	code      *Code // the last to be loaded
	image     *emu.Image
}

// Close ends the emulators.
func (r *Runner) Close() error {
	r.guests = nil
	return errors.Join(r.unicorn.Close(), r.qemu.Close())
}

func (r *Runner) guest(executor string, m *emu.Machine) (*guest, error) {
	i := slices.IndexFunc(r.guests, func(g *guest) bool { return g.executor == executor && g.machine == m })
	if i < 0 {
		var e emu.Executor = &r.unicorn
		if executor == emu.Qemu {
			e = &r.qemu
		}
		g := &guest{executor: executor, machine: m, libraries: map[*Target]library{}}
		g.Guest, g.err = emu.NewGuest(e, m)
		i, r.guests = len(r.guests), append(r.guests, g)
	}
	return r.guests[i], r.guests[i].err
}

// executors lists those that may run a program, the fastest first.
func (r *Runner) executors(t *Target, p *Program) ([]string, error) {
	where, err := p.needs.platform(t)
	switch {
	case err != nil:
		return nil, err
	case r.Only == emu.Unicorn && !where.Unicorn:
		return nil, emu.Unsupported("Unicorn cannot be trusted with this code")
	case r.Only != "":
		return []string{r.Only}, nil
	case where.Unicorn:
		return []string{emu.Unicorn, emu.Qemu}, nil
	}
	return []string{emu.Qemu}, nil
}

// Code is the objects that came from one wrapped module or one batch. It is linked when a program of it
// first runs, and stays linked until other code is on the same machine.
type Code struct {
	runner *Runner
	target *Target
	files  []*object.File
}

// Load hands the runner some objects for a target. They must not change afterwards.
func (r *Runner) Load(t *Target, files ...*object.File) *Code { return &Code{r, t, files} }

func (c *Code) link(executor string) (*guest, error) {
	g, err := c.runner.guest(executor, c.target.platform.Machine)
	if err != nil || g.code == c {
		return g, err
	}
	var runtime library
	if emu.NeedLibrary(c.files...) {
		if runtime, err = c.target.libraryIn(g); err != nil {
			return nil, err
		}
	}
	if g.code = nil; len(g.batches) == 0 || g.IsCrowded() {
		g.flush()
		g.Unload()
	}
	if g.image, err = g.Load(runtime.image, c.files...); err != nil {
		return nil, err
	}
	g.code = c
	return g, nil
}

// find finds a program in the code, which is linked in the guest.
func (c *Code) find(g *guest, p *Program, prefix string) (*process, error) {
	for _, gap := range g.image.Gaps {
		// A gap in another program of the batch does no harm.
		if strings.HasPrefix(gap.Within, prefix+ownPrefix) || !strings.Contains(gap.Within, ownPrefix) {
			if broken := g.libraries[c.target].broken; gap.Missing && broken != nil {
				return nil, broken
			}
			return nil, gap.Err
		}
	}
	return newProcess(g.Guest, g.image, p, prefix, c.target)
}
