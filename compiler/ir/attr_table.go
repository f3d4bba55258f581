package ir

import "strings"

// AttrArg says which field of an Attr holds the argument, and how it is spelled.
type AttrArg uint8

// The forms of argument.
const (
	NoArg     AttrArg = iota
	IntArg            // Int
	TypeArg           // Type
	TextArg           // Text, which may be empty
	CustomArg         // a syntax of the attribute's own
)

// AttrPlaces is a set of places where an attribute may stand.
type AttrPlaces uint8

// The places.
const (
	OnFunc AttrPlaces = 1 << iota
	OnParam
	OnResult
)

// AttrInfo describes a keyword attribute of LLVM 22.
type AttrInfo struct {
	Arg      AttrArg
	Places   AttrPlaces
	NeedsPtr bool // on a parameter or a result, the type must be a pointer
}

// Info describes the attribute. For a word that is none, Places is empty.
func (name AttrName) Info() AttrInfo { return attrTable[name] }

var attrTable = func() map[AttrName]AttrInfo {
	const onValue = OnParam | OnResult
	table := map[AttrName]AttrInfo{}
	add := func(info AttrInfo, names string) {
		for name := range strings.FieldsSeq(names) {
			table[AttrName(name)] = info
		}
	}
	add(AttrInfo{Places: OnFunc}, `alwaysinline builtin cold convergent coro_elide_safe
		coro_only_destroy_when_complete disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable
		inlinehint jumptable minsize mustprogress naked nobuiltin nocallback nocf_check nocreateundeforpoison
		nodivergencesource noduplicate noimplicitfloat noinline nomerge nonlazybind noprofile norecurse noredzone
		noreturn nosanitize_bounds nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing
		optnone optsize presplitcoroutine returns_twice safestack sanitize_address sanitize_alloc_token
		sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime
		sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack skipprofile speculatable
		speculative_load_hardening ssp sspreq sspstrong strictfp willreturn`)
	add(AttrInfo{Arg: TextArg, Places: OnFunc}, `allockind allocsize uwtable vscale_range`)
	add(AttrInfo{Arg: CustomArg, Places: OnFunc}, `memory`)
	add(AttrInfo{Places: OnFunc | OnParam}, `nofree`)
	add(AttrInfo{Arg: IntArg, Places: OnFunc | onValue}, `alignstack`)
	add(AttrInfo{Arg: TypeArg, Places: OnFunc | OnParam, NeedsPtr: true}, `preallocated`)

	add(AttrInfo{Places: onValue}, `inreg noext noundef signext zeroext`)
	add(AttrInfo{Places: onValue, NeedsPtr: true}, `noalias nonnull`)
	add(AttrInfo{Arg: IntArg, Places: onValue, NeedsPtr: true}, `align dereferenceable dereferenceable_or_null`)
	add(AttrInfo{Arg: CustomArg, Places: onValue}, `nofpclass range`)

	add(AttrInfo{Places: OnParam}, `allocalign immarg returned swiftasync swiftself writeonly`)
	add(AttrInfo{Places: OnParam, NeedsPtr: true}, `allocptr dead_on_return dead_on_unwind nest readnone readonly
		swifterror writable`)
	add(AttrInfo{Arg: TypeArg, Places: OnParam, NeedsPtr: true}, `byref byval elementtype inalloca sret`)
	add(AttrInfo{Arg: CustomArg, Places: OnParam, NeedsPtr: true}, `captures initializes`)
	return table
}()
