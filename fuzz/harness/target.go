package harness

import (
	"errors"
	"io"
	"sync"

	"misfold/compiler/codegen/rtlib"
	"misfold/compiler/ir"
	"misfold/compiler/object"
	"misfold/emu"
	"misfold/emu/platform"
)

// Compiler describes how code for a target is compiled.
type Compiler struct {
	platform.Config
	Layout *ir.Layout
	LLVM   int // the major version of llc; 0 for misfold's back end

	// Compile is for the runtime library: the same compiler and configuration, at its safest level.
	// It may destroy the module.
	Compile func(*ir.Module) (*object.File, error)
}

// Target is one way of compiling for one machine. It builds and tests its runtime library
// when code first needs that. Workers may share it.
type Target struct {
	abi      rtlib.ABI
	platform platform.Platform
	runtime  func() (*runtime, error)
}

// NewTarget makes a target, or gives an emu.UnsupportedError.
func NewTarget(c Compiler) (*Target, error) {
	where, err := platform.For(c.Config)
	if err != nil {
		return nil, err
	}
	t := &Target{abi: rtlib.ABI{Triple: c.Triple, Layout: c.Layout, LLVM: c.LLVM}, platform: where}
	t.runtime = sync.OnceValues(func() (*runtime, error) { return buildRuntime(t.abi, c.Compile) })
	return t, nil
}

// Machine is what the target's code runs on.
func (t *Target) Machine() *emu.Machine { return t.platform.Machine }

// Accepts gives an emu.UnsupportedError if no executor could run the program, which then need not be compiled.
func (t *Target) Accepts(p *Program) error {
	_, err := p.needs.platform(t)
	return err
}

// library is a target's runtime in one guest, or the reason why it is of no use.
type library struct {
	image  *emu.Image
	broken error
}

func (t *Target) libraryIn(g *guest) (library, error) {
	if known, ok := g.libraries[t]; ok {
		return known, nil
	}
	g.flush()
	g.code = nil
	image, err := t.install(g.Guest)
	var unsupported *emu.UnsupportedError
	if err != nil && !errors.As(err, &unsupported) {
		return library{}, err
	}
	g.libraries[t] = library{image, err}
	return g.libraries[t], nil
}

func (t *Target) install(g *emu.Guest) (*emu.Image, error) {
	rt, err := t.runtime()
	if err != nil {
		return nil, emu.Unsupported("the runtime library does not compile: %v", err)
	}
	image, err := g.Keep(rt.file)
	if err != nil {
		return nil, err
	}
	if len(image.Gaps) > 0 {
		return nil, emu.Unsupported("the runtime library does not link: %v", image.Gaps[0].Err)
	}
	test, err := newProcess(g, image, rt.selfTest, selfTestPrefix, t)
	if err != nil {
		return nil, err
	}
	var fault *FaultError
	switch failed, err := test.runWhole(nil, io.Discard, io.Discard, selfTestLimit); {
	case errors.As(err, &fault):
		return nil, emu.Unsupported("the runtime library fails its self-test: %s", fault.Reason)
	case err != nil:
		return nil, err
	case failed != 0:
		return nil, emu.Unsupported("the runtime library fails its self-test: %s", rtlib.SelfTestCase(t.abi, failed))
	}
	return image, nil
}
