// Package harness runs compiled functions on the interpreter's inputs, and gives outcomes
// that compare with the interpreter's.
//
// [Wrap] adds to a function the little IR that lets an emulator call it while knowing no calling
// convention: a wrapper that takes the arguments from a mailbox and leaves the result there, and for
// each function without a body a thunk that does the reverse and calls the host. Any code generator
// compiles that. A [Runner] links the object with its [Target]'s runtime library, and runs it.
package harness

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
	"misfold/emu"
	"misfold/interp"
	"misfold/interp/libc"
)

const (
	// ownPrefix keeps a program's names apart from the runtime's, so that its own memcpy, say, stays its own.
	ownPrefix = "p."
	// A program's table holds the address of its wrapper, and then of each of Program.globals.
	tableName   = ownPrefix + "misfold.table"
	wrapperName = ownPrefix + "misfold.call"
)

// Program is what a Runner must know of a wrapped function. It does not refer to the wrapped
// module, which a compiler may destroy. It is immutable.
type Program struct {
	layout  *ir.Layout
	entry   frame
	globals []global
	callees []callee // by tag
	needs   needs

	mailboxSize      uint64
	passesAggregates bool
}

// PassesAggregates reports whether the mailbox holds a struct or an array. All else lies there alike
// under any two layouts with the same byte order and pointers.
func (p *Program) PassesAggregates() bool { return p.passesAggregates }

// global is a variable or a function, under its name in the source.
type global struct {
	name     string
	size     uint64
	writable bool
}

// Wrap copies a function, with all that it mentions, into a new module with the given layout (nil keeps
// it), and makes that ready to compile and run. It only reads the original. Its error is an emu.UnsupportedError.
func Wrap(entry *ir.Func, layout *ir.Layout) (*ir.Module, *Program, error) {
	return wrap(entry, layout, nil, nil)
}

func wrap(entry *ir.Func, layout *ir.Layout, before, after []*ir.Func) (*ir.Module, *Program, error) {
	originals := slices.Concat(before, []*ir.Func{entry}, after)
	roots := make([]*ir.Global, len(originals))
	for i, f := range originals {
		roots[i] = f.Global
	}
	m := entry.Module.Extract(roots...)
	if layout != nil && layout != m.Layout {
		m.SetLayout(layout)
	}
	m.Metadata = debugMetadata(m.Metadata)
	copies := make([]*ir.Func, len(originals))
	for i, f := range originals {
		copies[i] = m.Funcs[slices.IndexFunc(m.Funcs, func(twin *ir.Func) bool { return twin.ID == f.ID })]
	}
	p := &Program{layout: m.Layout}
	var err error
	if p.needs, err = screen(m); err != nil {
		return nil, nil, err
	}
	w := wrapping{mailbox: mailbox{module: m}, program: p, features: codeAttrs(entry)}
	addresses := w.adoptGlobals()
	wrapper := w.addWrapper(copies, len(before))
	addTable(m, append([]*ir.Value{wrapper.Ref}, addresses...))
	if p.callees, p.mailboxSize, p.passesAggregates = w.callees, w.size, w.hasAggregates; w.size > emu.MailboxSize {
		return nil, nil, emu.Unsupported("arguments or a result of over %d bytes", emu.MailboxSize)
	}
	return m, p, nil
}

// debugMetadata keeps of named metadata only what debug information needs. Module flags would
// contradict the target's configuration, or name functions that were left behind.
func debugMetadata(all []ir.NamedMetadata) (kept []ir.NamedMetadata) {
	const units, flags = "llvm.dbg.cu", "llvm.module.flags"
	if !slices.ContainsFunc(all, func(named ir.NamedMetadata) bool { return named.Name == units }) {
		return nil
	}
	for _, named := range all {
		if named.Name == flags {
			named.Nodes = slices.DeleteFunc(slices.Clone(named.Nodes), func(flag *ir.Metadata) bool {
				return len(flag.Ops) < 2 || flag.Ops[1] == nil || flag.Ops[1].Text != "Debug Info Version" && flag.Ops[1].Text != "Dwarf Version"
			})
		}
		if named.Name == flags || named.Name == units {
			kept = append(kept, named)
		}
	}
	return kept
}

// Import copies a wrapped module into a batch that is compiled as one, under a prefix that no other there has.
func Import(batch, wrapped *ir.Module, prefix string) {
	batch.Import(wrapped, func(g *ir.Global) string {
		if Owns(g) {
			return prefix + g.Name
		}
		return g.Name
	})
}

// Owns reports whether a global of a wrapped module is the program's own, and not the runtime's.
func Owns(g *ir.Global) bool { return strings.HasPrefix(g.Name, ownPrefix) }

type wrapping struct {
	mailbox
	program  *Program
	features ir.Attrs // the entry's, which decide how vectors are passed
}

// adoptGlobals defines and renames every global but the intrinsics and what the runtime has, and lists their addresses.
func (w *wrapping) adoptGlobals() (addresses []*ir.Value) {
	m := w.module
	globals := slices.AppendSeq(make([]*ir.Global, 0, m.NumGlobals()), m.All())
	w.program.globals, addresses = make([]global, 0, len(globals)), make([]*ir.Value, 0, len(globals))
	w.replaceIrregularCalls()
	for _, g := range globals {
		if g.Func != nil && strings.HasPrefix(g.Name, "llvm.") {
			continue
		}
		known := global{name: g.Name}
		inRuntime := g.Func != nil && g.IsDeclaration() && isInRuntime(g.Func)
		switch {
		case g.Kind == ir.Variable:
			defineVariable(g)
			known.size, known.writable = m.Layout.Size(g.ValueType), !g.Constant
		case g.Kind == ir.Function && g.IsDeclaration() && !inRuntime:
			g.Attrs.Func = slices.Concat(withoutCodeAttrs(g.Attrs.Func), w.features)
			w.defineThunk(g.Func, newCallee(g.Func, g.ValueType))
		}
		if makeLinkable(g); !inRuntime {
			m.Rename(g, ownPrefix+g.Name)
		}
		w.program.globals, addresses = append(w.program.globals, known), append(addresses, g.Ref)
	}
	return addresses
}

// defineVariable gives a declaration some memory, which a run fills as the interpreter did.
func defineVariable(g *ir.Global) {
	if !g.IsDeclaration() {
		return
	}
	if g.Module.Layout.Size(g.ValueType) == 0 {
		g.Align, g.ValueType = max(g.Align, g.Module.Layout.Align(g.ValueType)), ir.Array(interp.UnsizedGlobal, ir.I8)
	}
	g.Init, g.Constant, g.ExternallyInitialized = ir.Zero(g.ValueType), false, true
	if stream, ok := libc.StreamNamed(g.Name); ok && g.ValueType == ir.Ptr {
		g.Init = ir.Expr(ir.OpIntToPtr, ir.Ptr, ir.ConstInt(ir.I32, int64(stream)))
	}
}

// makeLinkable drops what only concerns a system's linker and loader, or would clash within a batch.
func makeLinkable(g *ir.Global) {
	g.Comdat, g.Section, g.Partition, g.DLLStorage, g.Sanitizers = nil, "", "", "", nil
	switch {
	case g.Linkage == ir.AvailableExternally || g.Linkage == ir.ExternWeak || g.Linkage == ir.Appending:
		g.Linkage = ir.External
	case g.Linkage == ir.Private && g.Func != nil: // so that it has a symbol, to which the linker can pin a gap
		g.Linkage = ir.Internal
	}
	if g.Func != nil && slices.ContainsFunc(g.Attrs.Func, needsSystem) {
		g.Attrs.Func = slices.DeleteFunc(slices.Clone(g.Attrs.Func), needsSystem)
	}
}

// addWrapper defines a function that calls each of the given ones, of which only the entry has arguments and a result.
func (w *wrapping) addWrapper(calls []*ir.Func, entry int) *ir.Func {
	wrapper := w.module.NewFunc(wrapperName, wrapperSignature)
	wrapper.Attrs.Func = append(slices.Clip(w.features), ir.Attr{Name: ir.NoUnwind})
	b := ir.AtEnd(wrapper.NewBlock(""))
	w.program.entry = w.frameOf(calls[entry].ValueType)
	for i, f := range calls {
		if i != entry {
			b.Call(f)
			continue
		}
		args := make([]*ir.Value, len(f.Params))
		for j, slot := range w.program.entry.args {
			// A base in a register makes for half the code of a symbol, on most machines.
			args[j] = b.Load(slot.t, b.Offset(wrapper.Params[0], int64(slot.offset)), slot.align)
		}
		call := b.Call(f, args...)
		if attrs := abiAttrs(f.Attrs, ir.AttrList{}, len(args)); attrs.Ret != nil || attrs.Params != nil {
			call.SetAttrs(attrs)
		}
		if !f.Result().IsVoid() {
			w.store(b, call, w.program.entry.result)
		}
	}
	b.Ret(nil)
	return wrapper
}

func addTable(m *ir.Module, addresses []*ir.Value) {
	t := ir.Array(len(addresses), ir.Ptr)
	table := m.NewVariable(tableName, t, ir.Aggregate(t, addresses))
	table.Constant, table.Align = true, m.Layout.Align(ir.Ptr)
}
