package harness

import (
	"math/bits"
	"slices"
	"strings"

	"misfold/compiler/ir"
	"misfold/emu"
	"misfold/interp"
	"misfold/interp/libc"
)

var (
	voidSignature    = ir.Signature(ir.Void, nil, false)
	wrapperSignature = ir.Signature(ir.Void, []*ir.Type{ir.Ptr}, false) // it is given the mailbox
)

// slot is the place of a value in the mailbox.
type slot struct {
	t                   *ir.Type
	offset, size, align uint64
}

func (s slot) in(mailbox []byte) []byte { return mailbox[s.offset : s.offset+s.size] }

// frame is how a call lies in the mailbox: a tag, and then either the arguments or the result.
type frame struct {
	args   []slot
	result slot
}

const (
	mailboxAlign = 64
	tagSize      = 4
)

// callee is a function without a body, as one thunk calls it.
type callee struct {
	frame
	name     string
	library  *libc.Func // if the model has it
	observer bool
	partial  bool // the thunk does not pass on variable arguments
}

func newCallee(declaration *ir.Func, signature *ir.Type) callee {
	c := callee{name: declaration.Name, observer: interp.IsObserver(declaration)}
	if !c.observer {
		c.library = libc.Lookup(c.name, signature)
	}
	return c
}

// mailbox builds the IR that uses the mailbox in one module.
type mailbox struct {
	module        *ir.Module
	size          uint64 // that the frames so far need
	callees       []callee
	firstTag      int
	hasAggregates bool
}

func (mb *mailbox) frameOf(signature *ir.Type) (f frame) {
	layout := mb.module.Layout
	slotAfter := func(end uint64, t *ir.Type) slot {
		s := slot{t: t, size: layout.StoreSize(t)}
		s.align = min(uint64(1)<<bits.Len64(max(s.size, 1)-1), mailboxAlign) // enough for any layout
		s.offset = ir.AlignUp(min(end, emu.MailboxSize), s.align)
		mb.size, mb.hasAggregates = max(mb.size, s.offset+s.size), mb.hasAggregates || t.IsAggregate()
		return s
	}
	f.result, f.args = slotAfter(tagSize, signature.Elem), make([]slot, len(signature.Fields))
	end := uint64(tagSize)
	for i, t := range signature.Fields {
		f.args[i] = slotAfter(end, t)
		end = f.args[i].offset + f.args[i].size
	}
	return f
}

func (mb *mailbox) address(offset uint64) *ir.Value {
	g := mb.module.Lookup(emu.MailboxSymbol)
	if g == nil {
		g = mb.module.NewVariable(emu.MailboxSymbol, ir.Array(emu.MailboxSize, ir.I8), nil)
		g.DSOLocal, g.Align = true, mailboxAlign
	}
	return ir.ConstOffset(g, offset)
}

func (mb *mailbox) load(b ir.Builder, s slot) *ir.Value {
	return b.Load(s.t, mb.address(s.offset), s.align)
}

func (mb *mailbox) store(b ir.Builder, v *ir.Value, s slot) {
	b.Store(v, mb.address(s.offset), s.align)
}

// defineThunk gives a declaration the body that hands its calls to the host.
func (mb *mailbox) defineThunk(f *ir.Func, c callee) {
	host := mb.module.Func(emu.HostSymbol)
	if host == nil {
		host = mb.module.NewFunc(emu.HostSymbol, voidSignature)
		host.DSOLocal = true
	}
	c.frame, c.partial = mb.frameOf(f.ValueType), f.ValueType.Variadic
	f.Attached = nil // a declaration's debug information is invalid on a definition
	b := ir.AtEnd(f.NewBlock(""))
	b.Store(ir.ConstInt(ir.I32, int64(mb.firstTag+len(mb.callees))), mb.address(0), tagSize)
	for i, s := range c.args {
		mb.store(b, f.Params[i], s)
	}
	b.Call(host)
	if f.Result().IsVoid() {
		b.Ret(nil)
	} else {
		b.Ret(mb.load(b, c.result))
	}
	mb.callees = append(mb.callees, c)
}

// replaceIrregularCalls gives a thunk of its own to each list of types with which a declaration is called
// variadically, or against its signature or attributes. Reading a variable list in IR would take knowing the ABI.
func (w *wrapping) replaceIrregularCalls() {
	type key struct {
		declaration *ir.Func
		signature   *ir.Type
	}
	thunks := map[key]*ir.Func{}
	for _, f := range w.module.Funcs {
		for call := range f.All() {
			declaration := irregularCallee(call)
			if declaration == nil {
				continue
			}
			types := make([]*ir.Type, len(call.CallArgs()))
			for i, arg := range call.CallArgs() {
				types[i] = arg.Type
			}
			k := key{declaration, ir.Signature(call.Type, types, false)}
			attrs := abiAttrs(call.Attrs(), declaration.Attrs, len(types))
			thunk := thunks[k]
			// Attributes such as byval are rare here, and make a thunk fit for its one call alone.
			if plain := attrs.Ret == nil && attrs.Params == nil && call.CallConv() == ""; thunk == nil || !plain {
				thunk = w.module.NewFunc(ownPrefix+"misfold.thunk", k.signature)
				attrs.Func = codeAttrs(f)
				thunk.Attrs, thunk.CallConv = attrs, call.CallConv()
				w.defineThunk(thunk, newCallee(declaration, call.Elem))
				if plain {
					thunks[k] = thunk
				}
			}
			call.Elem = k.signature
			call.SetArg(0, thunk.Ref)
		}
	}
}

func irregularCallee(v *ir.Value) *ir.Func {
	if !v.Op.IsCall() {
		return nil
	}
	g := v.Args[0].Global()
	if g == nil || g.Func == nil || !g.IsDeclaration() || strings.HasPrefix(g.Name, "llvm.") {
		return nil
	}
	if g.ValueType == v.Elem && !v.Elem.Variadic && !passesOtherwise(v, g.Func) {
		return nil
	}
	return g.Func
}

// passesOtherwise reports whether a call has an attribute for passing values that its callee would have to share.
func passesOtherwise(call *ir.Value, callee *ir.Func) bool {
	adds := func(site, own ir.Attrs) bool {
		return slices.ContainsFunc(site, func(a ir.Attr) bool { return slices.Contains(passingAttrs, a.Name) && !own.Has(a.Name) })
	}
	for i := range min(len(call.Attrs().Params), len(callee.Params)) {
		site, own := call.Attrs().Params[i], callee.Attrs.Param(i)
		if !own.Has(ir.SignExt) && !own.Has(ir.ZeroExt) && adds(site, own) { // the callee does not mind an extension
			site = site.Without(ir.SignExt, ir.ZeroExt)
		}
		if adds(site, own) {
			return true
		}
	}
	return adds(call.Attrs().Ret, callee.Attrs.Ret)
}

// abiAttrs keeps, of two lists, the attributes of the result and parameters that decide how values are passed.
func abiAttrs(first, second ir.AttrList, params int) (abi ir.AttrList) {
	pick := func(first, second ir.Attrs) (picked ir.Attrs) {
		copied := first.Has(ir.ByVal) || second.Has(ir.ByVal)
		for _, set := range []ir.Attrs{first, second} {
			for _, a := range set {
				if (slices.Contains(passingAttrs, a.Name) || copied && a.Name == ir.AlignAttr) && !a.Quoted && !picked.Has(a.Name) {
					picked = append(picked, a)
				}
			}
		}
		return picked
	}
	abi.Ret = pick(first.Ret, second.Ret)
	for i := range params {
		if picked := pick(first.Param(i), second.Param(i)); picked != nil {
			abi = abi.WithParam(i, picked)
		}
	}
	return abi
}

var passingAttrs = []ir.AttrName{
	ir.SignExt, ir.ZeroExt, ir.InReg, ir.ByVal, ir.SRet, "noext", "byref", "nest", "swiftself", "alignstack",
}
