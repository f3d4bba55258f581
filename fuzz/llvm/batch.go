package llvm

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"misfold/compiler/ir"
	"misfold/fuzz/harness"
	"misfold/fuzz/oracle"
	"misfold/fuzz/process"
	"misfold/interp/libc"
)

// A tool takes as long to start as to compile hundreds of instructions, so many modules are merged into one.
// Each keeps its globals apart by a prefix. A batch that fails is split until the log names the culprit or that runs alone,
// under its own names and with the whole time limit.

// batch is some modules on their way through a tool. Its members are indices into modules.
type batch struct {
	*tool
	modules []*ir.Module
	args    []string
	// deliver takes a successful run. If it cannot, it gives an error, and the members are tried apart.
	deliver func(run *process.Result, members []int) error
	fail    func(member int, err error)
}

func prefix(members []int, member int) string {
	if len(members) == 1 {
		return ""
	}
	return "m" + strconv.Itoa(member) + "$"
}

var (
	ownPrefix = pattern(`^m\d+\$`)
	prefixed  = pattern(`(?:Running pass|In function)[^\n]*\bm(\d+)\$`)
)

func (b *batch) runAll(ctx context.Context) {
	var groups [][]int
	for i, m := range b.modules {
		at := slices.IndexFunc(groups, func(g []int) bool { return mergeable(b.modules[g[0]], m) })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], i)
	}
	for _, members := range groups {
		b.run(ctx, members)
	}
}

func mergeable(a, b *ir.Module) bool {
	return a.Triple == b.Triple && a.Layout.Text == b.Layout.Text && selfContained(a) && selfContained(b)
}

// selfContained reports whether a module has nothing that speaks for a whole file, or that a prefix would break.
func selfContained(m *ir.Module) bool {
	for g := range m.All() {
		if g.Name == "" || g.Comdat != nil || g.Func == nil && strings.HasPrefix(g.Name, "llvm.") {
			return false
		}
	}
	return len(m.Metadata) == 0 && len(m.Asm) == 0
}

func (b *batch) run(ctx context.Context, members []int) {
	var passed []int // the tool got past these before it failed on another, so they are likely to succeed together
	for len(members) > 0 {
		log, err := b.attempt(ctx, members)
		fault, isFault := errors.AsType[*oracle.Fault](err)
		_, isRefusal := errors.AsType[*oracle.Refusal](err)
		at := suspect(log, members)
		switch {
		case err == nil:
		case len(members) == 1 || !isFault && !isRefusal:
			for _, member := range members {
				b.fail(member, err)
			}
		case at < 0:
			b.run(ctx, members[:len(members)/2])
			members = members[len(members)/2:]
			continue
		default:
			// A tool that stops itself knows where it is. A signal may come of damage that another member did.
			if isFault && fault.Kind == oracle.Crash && fatalMessage().Match(log) {
				fault.Function = strings.TrimPrefix(fault.Function, prefix(members, members[at]))
				b.fail(members[at], err)
			} else {
				b.run(ctx, members[at:at+1])
			}
			passed, members = append(passed, members[:at]...), members[at+1:]
			continue
		}
		break
	}
	if len(passed) > 0 {
		b.run(ctx, passed)
	}
}

// suspect is the place of the member that a failed run's log names last, or -1.
func suspect(log []byte, members []int) int {
	named := prefixed().FindAllSubmatch(log, -1)
	if named == nil {
		return -1
	}
	member, _ := strconv.Atoi(string(named[len(named)-1][1]))
	return slices.Index(members, member)
}

func (b *batch) attempt(ctx context.Context, members []int) (log []byte, err error) {
	m, limits := b.modules[members[0]], b.limits
	if len(members) > 1 {
		m = b.merge(members)
		// Some ten times the usual cost, so that the search for a hang does not wait out the full limit at every step.
		limits.Time = min(limits.Time, b.startup*(20+time.Duration(m.Size()/40)))
	}
	text, err := b.Print(m)
	if err != nil {
		return nil, err
	}
	run, err := b.tool.run(ctx, b.args, text, limits)
	switch {
	case err != nil:
		return nil, err
	case !run.Succeeded():
		return run.Stderr, b.failure(run)
	}
	return nil, b.deliver(run, members)
}

func (b *batch) merge(members []int) *ir.Module {
	merged := ir.NewModule()
	merged.Triple, merged.Layout = b.modules[members[0]].Triple, b.modules[members[0]].Layout
	for _, member := range members {
		own := prefix(members, member)
		merged.Import(b.modules[member], func(g *ir.Global) string {
			if g.IsDeclaration() && canShare(g, merged.Lookup(g.Name)) {
				return g.Name
			}
			return own + g.Name
		})
	}
	return merged
}

// canShare reports whether a declaration keeps its name, by which the tool or the runtime may know it.
func canShare(g, earlier *ir.Global) bool {
	switch {
	case harness.Owns(g): // the other half of a split program defines it
		return false
	case earlier == nil || strings.HasPrefix(g.Name, "llvm."):
		return true
	case g.ValueType != earlier.ValueType:
		return false
	case g.Func == nil:
		return g.Align == earlier.Align && g.Constant == earlier.Constant && g.Linkage == earlier.Linkage
	}
	return libc.Lookup(g.Name, g.ValueType) != nil ||
		g.Func.CallConv == earlier.Func.CallConv && reflect.DeepEqual(g.Attrs, earlier.Attrs)
}

// unmerge takes each member's part out of a merged module, under its old names.
func unmerge(merged *ir.Module, members []int) []*ir.Module {
	if len(members) == 1 {
		return []*ir.Module{merged}
	}
	prefixOf := func(g *ir.Global) string { return ownPrefix().FindString(g.Name) }
	byPrefix := map[string][]*ir.Global{}
	for g := range merged.All() {
		byPrefix[prefixOf(g)] = append(byPrefix[prefixOf(g)], g)
	}
	groups := make([][]*ir.Global, len(members))
	for i, member := range members {
		groups[i] = byPrefix[prefix(members, member)]
	}
	// A group's own globals come first, so any that opt has made it share with another keep clear of their names.
	return merged.Divide(groups, func(g *ir.Global) string { return g.Name[len(prefixOf(g)):] })
}
