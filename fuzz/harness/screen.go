package harness

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
	"misfold/emu"
	"misfold/emu/platform"
)

// needs is what a program asks of an emulator.
type needs struct {
	cpus    []cpu
	hazards platform.Hazards
	size    int // instructions
}

// cpu is a function's own choice of instructions.
type cpu struct{ name, features string }

func (n *needs) platform(t *Target) (p platform.Platform, err error) {
	p = t.platform
	cpus := n.cpus
	if t.abi.LLVM == 0 { // misfold's back end has one set of instructions, whatever a function asks for
		cpus = nil
	}
	for _, c := range cpus {
		if p, err = p.ForFunction(c.name, c.features); err != nil {
			return p, err
		}
	}
	return p.ForCode(n.hazards), nil
}

// Programs that come near the sizes of a guest's data or stack could overflow them.
const (
	largestData  = 8 << 20
	largestFrame = 8 << 20
)

// screen refuses all that would go wrong in an emulator though the compiler is right. Assembly is among
// it: under qemu it could make system calls.
func screen(m *ir.Module) (n needs, err error) {
	if len(m.Asm) > 0 {
		return n, emu.Unsupported("module-level assembly")
	}
	var data uint64
	for g := range m.All() {
		if why := globalObstacle(g); why != "" {
			return n, emu.Unsupported("%s", why)
		}
		if g.Kind == ir.Variable {
			if data += m.Layout.Size(g.ValueType); data > largestData {
				return n, emu.Unsupported("over %d MiB of variables", largestData>>20)
			}
		}
	}
	for f := range m.Definitions() {
		if c := (cpu{quoted(f.Attrs.Func, "target-cpu"), quoted(f.Attrs.Func, "target-features")}); !slices.Contains(n.cpus, c) {
			n.cpus = append(n.cpus, c)
		}
		for v := range f.All() {
			if why := instructionObstacle(v, m.Layout); why != "" {
				return n, emu.Unsupported("%s", why)
			}
			n.hazards |= hazardOf(v)
			n.size++
		}
	}
	if mixesVectorConventions(m) {
		return n, emu.Unsupported("vectors passed between functions with different features")
	}
	return n, nil
}

func globalObstacle(g *ir.Global) string {
	switch {
	case g.Kind == ir.IFunc:
		return "an ifunc"
	case g.ThreadLocal != "":
		return "a thread-local variable"
	case g.Ref.Type != ir.Ptr:
		return "a global in another address space"
	case g.Prefix != nil || g.Prologue != nil:
		return "prefix or prologue data"
	case g.GC != "":
		return "a garbage collector"
	case strings.HasPrefix(g.Name, "misfold."):
		return "a name that starts with misfold."
	case strings.HasPrefix(g.Name, "llvm.vscale"):
		return "a scalable vector"
	case g.Func == nil:
		return ""
	case g.Attrs.Func.Has(ir.NullPointerIsValid) && !g.IsDeclaration():
		return "memory at address zero"
	case !slices.Contains(conventions, g.Func.CallConv):
		return "calling convention " + g.Func.CallConv
	}
	for _, attrs := range append([]ir.Attrs{g.Attrs.Func}, g.Attrs.Params...) {
		for _, a := range attrs {
			if changesMachine(a) {
				return "attribute " + string(a.Name)
			}
		}
	}
	for _, t := range g.ValueType.Fields {
		if why := typeObstacle(t); why != "" && !strings.HasPrefix(g.Name, "llvm.") {
			return why
		}
	}
	return typeObstacle(g.Func.Result())
}

// conventions are those that a C function can call, and that return to it.
var conventions = []string{
	"", "ccc", "fastcc", "coldcc", "tailcc", "swiftcc", "swifttailcc", "preserve_mostcc", "preserve_allcc", "preserve_nonecc",
	"x86_64_sysvcc", "win64cc", "x86_regcallcc", "x86_vectorcallcc", "aarch64_vector_pcs", "riscv_vector_cc",
}

func changesMachine(a ir.Attr) bool {
	switch a.Name {
	case "naked", "interrupt", "mips16", "micromips", "swifterror", "swiftasync", "inalloca", "preallocated", "vscale_range",
		"ptrauth-returns", "ptrauth-calls", "fn_ret_thunk_extern", "no-realign-stack":
		return true
	case "use-soft-float":
		return a.Text == "true"
	}
	return strings.HasPrefix(string(a.Name), "aarch64_") // the matrix extension's modes
}

// needsSystem reports whether an attribute asks for code that works only with a system's libraries and threads.
func needsSystem(a ir.Attr) bool {
	switch a.Name {
	case "ssp", "sspstrong", "sspreq", "safestack", "shadowcallstack", "split-stack", "fentry-call", "sanitize_memtag", "function-instrument",
		"instrument-function-entry", "instrument-function-entry-inlined", "instrument-function-exit", "instrument-function-exit-inlined":
		return true
	}
	return false
}

func typeObstacle(t *ir.Type) string {
	switch t.Kind {
	case ir.PtrKind:
		if t.AddrSpace != 0 {
			return "a pointer into another address space"
		}
	case ir.VectorKind, ir.ArrayKind:
		if t.Scalable {
			return "a scalable vector"
		}
		return typeObstacle(t.Elem)
	case ir.StructKind:
		for _, field := range t.Fields {
			if why := typeObstacle(field); why != "" {
				return why
			}
		}
	case ir.LabelKind, ir.MetadataKind, ir.TokenKind, ir.TargetKind:
		return "a value of type " + t.String()
	}
	return ""
}

func instructionObstacle(v *ir.Value, layout *ir.Layout) string {
	switch {
	case v.Op.IsCall() && v.Args[0].Op == ir.OpAsm:
		return "inline assembly"
	case v.Op.IsCall() && v.Flags&ir.MustTail != 0 && irregularCallee(v) != nil:
		return "a variadic musttail call of a function without a body"
	case v.Callee() != nil && !v.Callee().IsDeclaration() && passesOtherwise(v, v.Callee()):
		return "a call and its callee that pass a value differently"
	case v.Op == ir.OpAlloca && v.Args[0].Op == ir.OpInt && layout.Size(v.Elem) > largestFrame/max(v.Args[0].Bits, 1):
		return "a huge alloca"
	case v.Op == ir.OpAlloca || v.Op == ir.OpGEP:
		if why := typeObstacle(v.Elem); why != "" {
			return why
		}
	case v.Op == ir.OpLoad || v.Op == ir.OpStore:
		if why := typeObstacle(v.Address().Type) + typeObstacle(v.AccessType()); why != "" {
			return why
		}
	}
	return typeObstacle(v.Type)
}

func hazardOf(v *ir.Value) platform.Hazards {
	switch {
	case v.Op == ir.OpCmpXchg || v.Op == ir.OpAtomicRMW:
		return platform.AtomicUpdate
	case v.Op == ir.OpCall && v.Type.Scalar() == ir.Float && (v.Intrinsic() == ir.FMA || v.Intrinsic() == ir.FMulAdd):
		return platform.FusedFloat
	}
	return 0
}

func mixesVectorConventions(m *ir.Module) bool {
	var first *ir.Func
	differ := false
	for f := range m.Definitions() {
		if first == nil {
			first = f
		}
		differ = differ || !slices.EqualFunc(codeAttrs(first), codeAttrs(f), func(a, b ir.Attr) bool { return a.Name == b.Name && a.Text == b.Text })
	}
	return differ && slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool {
		return f.Intrinsic == ir.NotIntrinsic && holdsVector(f.ValueType)
	})
}

func holdsVector(t *ir.Type) bool {
	return t.IsVector() || t.Elem != nil && holdsVector(t.Elem) || slices.ContainsFunc(t.Fields, holdsVector)
}

func quoted(attrs ir.Attrs, name ir.AttrName) string {
	if i := slices.IndexFunc(attrs, func(a ir.Attr) bool { return a.Quoted && a.Name == name }); i >= 0 {
		return attrs[i].Text
	}
	return ""
}

func isCodeAttr(a ir.Attr) bool {
	return a.Name == "target-cpu" || a.Name == "target-features" || a.Name == "min-legal-vector-width" || a.Name == "prefer-vector-width"
}

// codeAttrs are those of a function's attributes that choose its instructions, and so its vector registers.
func codeAttrs(f *ir.Func) (attrs ir.Attrs) {
	for _, a := range f.Attrs.Func {
		if isCodeAttr(a) {
			attrs = append(attrs, a)
		}
	}
	return attrs
}

func withoutCodeAttrs(attrs ir.Attrs) ir.Attrs {
	return slices.DeleteFunc(slices.Clone(attrs), isCodeAttr)
}
