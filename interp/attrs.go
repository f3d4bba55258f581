package interp

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
)

// traits are what the attributes of a function or a call say of the call as a whole.
type traits struct {
	effects                                           ir.MemoryEffects
	noUnwind, noReturn, willReturn, noRecurse, noFree bool

	nullIsValid      bool
	flushesDenormals bool
	fastMath         ir.Flags

	allocates  bool   // an optimiser may treat it as malloc or free
	unmodelled string // an attribute with no model
}

// harmlessTraits say nothing of what a function computes on one thread.
var harmlessTraits = setOf(`alignstack alwaysinline builtin cold convergent disable_sanitizer_instrumentation
	fn_ret_thunk_extern hot hybrid_patchable inlinehint jumptable minsize mustprogress nobuiltin nocallback nocf_check
	nocreateundeforpoison nodivergencesource noduplicate noimplicitfloat noinline nomerge nonlazybind nooutline noprofile noredzone
	nosanitize_bounds nosanitize_coverage nosync optdebug optforfuzzing optnone optsize safestack sanitize_address
	sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime
	sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack skipprofile speculatable
	speculative_load_hardening ssp sspreq sspstrong strictfp uwtable`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func traitsOf(attrs ir.Attrs) traits { return traits{effects: ir.AnyEffects}.with(attrs) }

func (t traits) with(attrs ir.Attrs) traits {
	for i := range attrs {
		a := &attrs[i]
		if a.Quoted {
			t.addQuoted(a)
			continue
		}
		switch a.Name {
		case ir.Memory:
			t.effects &= ir.MemoryEffects(a.Int)
		case ir.NoUnwind:
			t.noUnwind = true
		case ir.NoReturn:
			t.noReturn = true
		case ir.WillReturn:
			t.willReturn = true
		case ir.NoRecurse:
			t.noRecurse = true
		case ir.NoFree:
			t.noFree = true
		case ir.NullPointerIsValid:
			t.nullIsValid = true
		case "allockind", "allocsize":
			t.allocates = true
		case "vscale_range":
			if least, _, _ := strings.Cut(strings.Trim(a.Text, "()"), ","); least != "1" {
				t.unmodelled = "vscale_range above 1"
			}
		default:
			if !harmlessTraits[string(a.Name)] {
				t.unmodelled = string(a.Name)
			}
		}
	}
	return t
}

// addQuoted knows the few quoted attributes that bend arithmetic. The others are for back ends.
func (t *traits) addQuoted(a *ir.Attr) {
	var flags ir.Flags
	switch a.Name {
	case "no-nans-fp-math":
		flags = ir.NNaN
	case "no-infs-fp-math":
		flags = ir.NInf
	case "no-signed-zeros-fp-math":
		flags = ir.NSZ
	case "unsafe-fp-math", "approx-func-fp-math":
		flags = ir.AFn | ir.NSZ
	case "denormal-fp-math", "denormal-fp-math-f32":
		t.flushesDenormals = t.flushesDenormals || a.Text != "ieee" && a.Text != "ieee,ieee"
	}
	if a.Text == "true" {
		t.fastMath |= flags
	}
}

// applyAttrs enforces what attributes say of an argument or a result, in place. Those that make
// poison come first, so that noundef sees it. Promises about a pointer's use are openScope's concern.
func (m *machine) applyAttrs(v Value, what string, sets ...ir.Attrs) {
	for _, attrs := range sets {
		for i := range attrs {
			m.applyPoisonAttr(v, &attrs[i])
		}
	}
	for _, attrs := range sets {
		for i := range attrs {
			switch a := &attrs[i]; {
			case a.Quoted:
			case a.Name == ir.NoUndef && v.Has(anyPoison|Undef):
				requireWellDefined(v, what+" that is noundef")
			case a.Name == ir.Dereferenceable, a.Name == ir.DereferenceableOrNull:
				for lane := range v.Lanes {
					if a.Name == ir.Dereferenceable || lane.Words[0] != (Word{}) {
						m.requireDereferenceable(lane, a.Int)
					}
				}
			}
		}
	}
}

func (a *alu) applyPoisonAttr(v Value, attr *ir.Attr) {
	if attr.Quoted {
		return
	}
	switch attr.Name {
	case ir.NonNull, ir.AlignAttr, ir.Range, ir.NoFPClass:
		for lane := range v.Lanes {
			a.restrict(lane, attr)
		}
	case ir.NoUndef, ir.Dereferenceable, ir.DereferenceableOrNull,
		ir.ByVal, ir.CapturesAttr, ir.DeadOnReturn, ir.DeadOnUnwind, ir.Initializes, ir.NoAlias, ir.NoFree, ir.ReadNone, ir.ReadOnly,
		ir.Returned, ir.SRet, ir.Writable, ir.WriteOnly,
		ir.ImmArg, ir.InReg, ir.SignExt, ir.ZeroExt, "noext", "nest", "swiftself", "swiftasync", "alignstack", "elementtype",
		"allocptr", "allocalign":
	default:
		if !a.exact {
			inconclusive("no model of the attribute " + string(attr.Name))
		}
	}
}

// restrict makes a scalar poison if it breaks an attribute.
func (a *alu) restrict(lane Value, attr *ir.Attr) {
	w := lane.Words[0]
	var holds Word
	switch {
	case w.Flags&Poison != 0:
		return
	case attr.Name == ir.NoFPClass:
		a.exclude(lane, ir.FPClass(attr.Int))
		return
	case attr.Name == ir.Range:
		holds = a.inRanges(lane, attr.Bounds)
	case attr.Name == ir.NonNull && w.isPlain():
		holds.Bits = bit(w.Bits != 0)
	case attr.Name == ir.NonNull:
		holds = a.compare(ir.NE, lane, Zero(lane.Type)).Words[0]
	case w.Object != 0 && w.Unknown == 0 && (w.Bits|a.object(w.Object).root.align)&(attr.Int-1) == 0:
		return
	default:
		w = a.resolve(w, a.width(lane.Type))
		holds.Bits = bit(w.Bits&^w.Unknown&(attr.Int-1) == 0)
		holds.Unknown = holds.Bits & bit(w.Unknown&(attr.Int-1) != 0)
	}
	if holds.Unknown == 0 && holds.Bits == 0 {
		fill(lane.Words, Word{Flags: Poison})
	} else if holds.Unknown != 0 && !a.exact {
		taint(lane, MaybePoison)
	}
}

// inRanges tells whether an integer lies in one of some ranges, which may wrap.
func (a *alu) inRanges(x Value, bounds []*ir.Value) Word {
	if w := x.Words[0]; len(x.Words) == 1 && w.isPlain() {
		all := mask(x.Type.Bits)
		for pair := range slices.Chunk(bounds, 2) {
			if (w.Bits-pair[0].Bits)&all < (pair[1].Bits-pair[0].Bits)&all {
				return Word{Bits: 1}
			}
		}
		return Word{}
	}
	splitting := a.splitting
	a.splitting = false
	inside := Zero(ir.I1)
	for pair := range slices.Chunk(bounds, 2) {
		low, high := FromBig(x.Type, pair[0].BigInt()), FromBig(x.Type, pair[1].BigInt())
		inside = a.apply(ir.OpOr, inside, a.compare(ir.ULT, a.apply(ir.OpSub, x, low), a.apply(ir.OpSub, high, low)))
	}
	a.splitting = splitting
	return inside.Words[0]
}
