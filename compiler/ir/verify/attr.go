package verify

import (
	"strconv"
	"strings"

	"misfold/compiler/ir"
)

// attrList checks the attributes of a function with its parameters, or of a call with its arguments.
func (c *checker) attrList(list ir.AttrList, result *ir.Type, params []*ir.Value) {
	c.funcAttrs(list.Func)
	c.valueAttrs(list.Ret, ir.OnResult, result)
	var returned, structResults int
	for i, attrs := range list.Params {
		if len(attrs) == 0 {
			continue
		}
		c.require(i < len(params), "there are attributes for a parameter that does not exist")
		t := params[i].Type
		c.valueAttrs(attrs, ir.OnParam, t)
		if attrs.Has(ir.Returned) {
			returned++
			c.require(returned == 1 && (t == result || t.IsVector() && result.IsVector() || t == ir.X86AMX || result == ir.X86AMX),
				"returned can only be on one parameter, of the result's type")
		}
		if attrs.Has(ir.SRet) {
			structResults++
			c.require(structResults == 1, "sret can only be on one parameter")
		}
		c.require(!attrs.Has("inalloca") || i == len(params)-1, "inalloca can only be on the last parameter")
		if attrs.Has(ir.Writable) {
			c.require(list.Func.MemoryEffects().At(ir.ArgMem)&ir.Write != 0, "writable needs a memory attribute that writes argmem")
		}
	}
}

// exclusive lists the pairs of attributes that cannot stand together.
var exclusive = map[ir.AttrName][]ir.AttrName{
	ir.ZeroExt:          {ir.SignExt, "noext"},
	ir.ReadNone:         {ir.ReadOnly, ir.WriteOnly, ir.Writable},
	ir.ReadOnly:         {ir.WriteOnly, ir.Writable, "inalloca"},
	ir.ByVal:            {ir.SRet, ir.InReg, "inalloca", "preallocated", "nest", "byref"},
	ir.SRet:             {ir.Returned, "inalloca", "preallocated", "nest", "byref"},
	ir.NoInline:         {ir.AlwaysInline},
	ir.OptNone:          {"optsize", "minsize", "optdebug"},
	"sanitize_realtime": {"sanitize_realtime_blocking"},
}

func (c *checker) placed(a ir.Attr, among ir.Attrs, place ir.AttrPlaces, what string) ir.AttrInfo {
	info := a.Name.Info()
	if info.Places&place == 0 {
		c.fail("%s does not apply to %s", a.Name, what)
	}
	if len(among) > 1 {
		for _, other := range exclusive[a.Name] {
			if among.Has(other) {
				c.fail("%s and %s exclude each other", a.Name, other)
			}
		}
	}
	return info
}

func (c *checker) funcAttrs(attrs ir.Attrs) {
	for _, a := range attrs {
		if a.Quoted {
			if choices, known := stringAttrs[a.Name]; known && !isAny(a.Text, choices...) {
				c.fail("%q cannot be %q", a.Name, a.Text)
			}
			continue
		}
		c.placed(a, attrs, ir.OnFunc, "a function")
		switch a.Name {
		case ir.OptNone:
			c.require(attrs.Has(ir.NoInline), "optnone needs noinline")
		case "uwtable":
			c.require(isAny(a.Text, "", "sync", "async"), "uwtable is sync or async")
		case "vscale_range":
			first, _, _ := strings.Cut(a.Text, ",")
			low, _ := strconv.ParseUint(strings.TrimSpace(first), 10, 32)
			c.require(low > 0 && low&(low-1) == 0, "vscale_range must start at a power of two")
		}
	}
}

// stringAttrs are the quoted attributes that LLVM allows only a few values.
var stringAttrs = func() map[ir.AttrName][]string {
	table := map[ir.AttrName][]string{
		"frame-pointer":           {"all", "non-leaf", "non-leaf-no-reserve", "none", "reserved"},
		"sign-return-address":     {"none", "all", "non-leaf"},
		"sign-return-address-key": {"a_key", "b_key"},
	}
	for name := range strings.FieldsSeq(`less-precise-fpmad no-infs-fp-math no-inline-line-tables no-jump-tables
		no-nans-fp-math no-signed-zeros-fp-math profile-sample-accurate use-sample-profile`) {
		table[ir.AttrName(name)] = []string{"", "true", "false"}
	}
	return table
}()

func (c *checker) valueAttrs(attrs ir.Attrs, place ir.AttrPlaces, t *ir.Type) {
	what := "a parameter"
	if place == ir.OnResult {
		what = "a result"
	}
	for _, a := range attrs {
		if a.Quoted {
			continue
		}
		if info := c.placed(a, attrs, place, what); !fitsType(a, info, t) {
			c.fail("%s does not apply to %s", a.Name, t)
		}
		switch a.Name {
		case ir.ByVal, "byref", "inalloca", "preallocated":
			c.requireSized(a.Type)
			c.require(c.m.Layout.Size(a.Type) < 1<<32, "%s is too large to be passed in memory", a.Type)
		case ir.ImmArg:
			c.require(len(attrs) == 1 || len(attrs) == 2 && attrs.Has(ir.Range), "immarg excludes other attributes")
		case ir.NoFPClass:
			c.require(a.Int != 0 && a.Int <= uint64(ir.AnyFPClass), "nofpclass needs a class")
		case ir.Range:
			c.require(a.Bounds[0].IsZero() || !ir.Same(a.Bounds[0], a.Bounds[1]), "equal bounds of a range must be zero")
		case ir.Initializes:
			for i := 1; i < len(a.Bounds); i++ {
				c.require(a.Bounds[i-1].Int64() < a.Bounds[i].Int64(), "the bounds of initializes must rise")
			}
		}
	}
}

func fitsType(a ir.Attr, info ir.AttrInfo, t *ir.Type) bool {
	switch a.Name {
	case ir.AlignAttr:
		return ptrs(t)
	case ir.SignExt, ir.ZeroExt, "allocalign":
		return t.IsInt()
	case ir.NoUndef:
		return !t.IsVoid()
	case ir.NoFPClass:
		return holdsFloats(t)
	case ir.Range:
		return ints(t) && len(a.Bounds) == 2 && a.Bounds[0].Type == t.Scalar() && a.Bounds[1].Type == t.Scalar()
	}
	return !info.NeedsPtr || t.IsPtr()
}
