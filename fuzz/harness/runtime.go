package harness

import (
	"maps"
	"strings"
	"time"

	"misfold/compiler/codegen/rtlib"
	"misfold/compiler/ir"
	"misfold/compiler/object"
	"misfold/interp"
	"misfold/interp/libc"
)

// firstRuntimeTag sets the runtime's thunks apart from a program's.
const firstRuntimeTag = 1 << 30

const (
	selfTestPrefix = "rtlib."
	selfTestLimit  = 5 * time.Second
)

// runtime has what a code generator calls of its own accord: rtlib's helpers, and thunks to the host.
type runtime struct {
	file     *object.File
	selfTest *Program
	callees  []callee
}

// hostFunctions are the functions that the runtime hands to the host, by their result and parameters:
// d is double, f float, i int, l long, L long long, p a pointer and v void. An x is each of the two
// floats, whose mark replaces the ? in a name, or else is the suffix f.
var hostFunctions = [][2]string{
	{"xx", "sqrt floor ceil trunc round rint nearbyint roundeven cbrt sin cos tan asin acos atan sinh cosh tanh " +
		"exp exp2 exp10 log log2 log10 fabs"},
	{"xxx", "fmod pow atan2 copysign fmin fmax fminimum fmaximum fminimum_num fmaximum_num __add?3 __sub?3 __mul?3 __div?3"},
	{"xxxx", "fma"},
	{"xxi", "ldexp"},
	{"lx", "lround lrint"},
	{"Lx", "llround llrint"},
	{"ixx", "__eq?2 __ne?2 __lt?2 __le?2 __gt?2 __ge?2 __unord?2"},
	{"ix", "__fix?si __fixuns?si"},
	{"xi", "__floatsi? __floatunsi?"},
	{"df", "__extendsfdf2"},
	{"fd", "__truncdfsf2"},
	{"ippl", "memcmp bcmp"},
	{"v", "abort"},
}

// eachHostFunction visits the name and shape of each, with no x left.
func eachHostFunction(yield func(name, shape string) bool) {
	for _, group := range hostFunctions {
		shape := group[0]
		for name := range strings.FieldsSeq(group[1]) {
			double, single := strings.Replace(name, "?", "df", 1), strings.Replace(name, "?", "sf", 1)
			if single == name {
				single += "f"
			}
			if !yield(double, strings.ReplaceAll(shape, "x", "d")) ||
				strings.Contains(shape, "x") && !yield(single, strings.ReplaceAll(shape, "x", "f")) {
				return
			}
		}
	}
}

var hostShapes = maps.Collect(eachHostFunction)

func signatureOf(shape string, layout *ir.Layout) *ir.Type {
	types := make([]*ir.Type, len(shape))
	for i, letter := range shape {
		types[i] = map[rune]*ir.Type{
			'd': ir.Double, 'f': ir.Float, 'i': ir.I32, 'l': layout.IndexType(ir.Ptr), 'L': ir.I64, 'p': ir.Ptr, 'v': ir.Void,
		}[letter]
	}
	return ir.Signature(types[0], types[1:], false)
}

// isInRuntime reports whether a declaration can stay as it is. Code generators know such
// functions by name, and may expand them.
func isInRuntime(f *ir.Func) bool {
	shape, ok := hostShapes[f.Name]
	return ok && f.CallConv == "" && f.ValueType == signatureOf(shape, f.Module.Layout) && !interp.IsObserver(f)
}

func buildRuntime(abi rtlib.ABI, compile func(*ir.Module) (*object.File, error)) (*runtime, error) {
	m := rtlib.Module(abi)
	thunks := mailbox{module: m, firstTag: firstRuntimeTag}
	for name, shape := range eachHostFunction {
		f := m.Func(name)
		if f == nil {
			f = m.NewFunc(name, signatureOf(shape, abi.Layout))
		}
		if !f.IsDeclaration() {
			continue
		}
		if f.Result() == ir.I32 {
			f.Attrs.Ret = ir.Attrs{{Name: ir.SignExt}}
		}
		thunks.defineThunk(f, callee{name: name, library: libc.Lookup(name, f.ValueType)})
	}
	test, program, err := Wrap(rtlib.SelfTest(abi).Func(rtlib.SelfTestEntry), nil)
	if err != nil {
		return nil, err
	}
	Import(m, test, selfTestPrefix)
	file, err := compile(m)
	return &runtime{file, program, thunks.callees}, err
}

func (t *Target) hostCallees() []callee {
	if rt, err := t.runtime(); err == nil {
		return rt.callees
	}
	return nil
}
