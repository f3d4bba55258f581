package edit

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// Updater puts a variable with several definitions into SSA form. It needs no dominators, so it works
// in the middle of an edit. From each use it walks back to the definitions, supposes a phi at every
// block on the way, drops those that merge only one value, and builds the rest.
// Its zero value is ready, and one serves any number of variables of a function, one after the other.
type Updater struct {
	t       *ir.Type
	blocks  []updaterBlock // by ID
	touched []*ir.Block
	walked  int // blocks, for all variables
}

type updaterBlock struct {
	atEnd   *ir.Value // if the block defines the variable
	atStart source    // once seen
	seen    bool
}

// A source is a value, or else a block at whose start a phi is supposed.
type source struct {
	value *ir.Value
	block *ir.Block
}

// Start begins a new variable of f.
func (u *Updater) Start(f *ir.Func, t *ir.Type) {
	for _, b := range u.touched {
		u.blocks[b.ID] = updaterBlock{}
	}
	u.t, u.touched = t, u.touched[:0]
	u.blocks = slab.Grown(u.blocks, f.NumBlocks())
}

// IsSpent reports whether the walks have gone over the function so often that a pass should stop making
// work for them. A value that is used far from its definition costs a walk over all that lies between.
func (u *Updater) IsSpent() bool {
	const free, rounds = 1 << 20, 64
	return u.walked > free+rounds*len(u.blocks)
}

// Define says that the variable is v at the end of b. All definitions come before the first question.
func (u *Updater) Define(b *ir.Block, v *ir.Value) {
	u.blocks[b.ID].atEnd, u.touched = v, append(u.touched, b)
}

// AtEnd is the variable at the end of b.
func (u *Updater) AtEnd(b *ir.Block) *ir.Value {
	if v := u.blocks[b.ID].atEnd; v != nil {
		return v
	}
	return u.AtStart(b)
}

// AtStart is the variable at the start of b. It is poison on paths that do not define it.
func (u *Updater) AtStart(b *ir.Block) *ir.Value {
	if !u.blocks[b.ID].seen {
		region := u.explore(b)
		for u.dropTrivial(region) {
		}
		u.build(region)
	}
	return u.resolve(source{block: b}).value
}

// explore supposes a phi in each block that is new on the way back from b.
func (u *Updater) explore(b *ir.Block) []*ir.Block {
	first := len(u.touched)
	suppose := func(b *ir.Block) {
		u.blocks[b.ID].seen, u.blocks[b.ID].atStart = true, source{block: b}
		u.touched = append(u.touched, b)
	}
	suppose(b)
	for i := first; i < len(u.touched); i++ {
		for _, pred := range u.touched[i].Preds {
			if state := &u.blocks[pred.ID]; !state.seen && state.atEnd == nil {
				suppose(pred)
			}
		}
	}
	u.walked += len(u.touched) - first
	return u.touched[first:]
}

func (u *Updater) leaving(b *ir.Block) source {
	if v := u.blocks[b.ID].atEnd; v != nil {
		return source{value: v}
	}
	return u.resolve(source{block: b})
}

// resolve follows dropped phis to what they stand for, and shortens the way for the next time.
func (u *Updater) resolve(s source) source {
	end := s
	for end.block != nil && u.blocks[end.block.ID].atStart != end {
		end = u.blocks[end.block.ID].atStart
	}
	for s != end {
		state := &u.blocks[s.block.ID]
		s, state.atStart = state.atStart, end
	}
	return end
}

func (u *Updater) isSupposed(b *ir.Block) bool { return u.blocks[b.ID].atStart.block == b }

func (u *Updater) dropTrivial(region []*ir.Block) (dropped bool) {
	for _, b := range slices.Backward(region) {
		if !u.isSupposed(b) {
			continue
		}
		if only, trivial := u.onlySource(b); trivial {
			u.blocks[b.ID].atStart, dropped = only, true
		}
	}
	return dropped
}

func (u *Updater) onlySource(b *ir.Block) (only source, trivial bool) {
	for _, pred := range b.Preds {
		switch s := u.leaving(pred); {
		case s.block == b || s == only:
		case only == source{}:
			only = s
		default:
			return only, false
		}
	}
	if only == (source{}) {
		only.value = ir.Poison(u.t)
	}
	return only, true
}

func (u *Updater) build(region []*ir.Block) {
	var phis []*ir.Value
	for _, b := range region {
		if u.isSupposed(b) {
			phis = append(phis, b.NewPhi(u.t))
			u.blocks[b.ID].atStart = source{value: phis[len(phis)-1]}
		}
	}
	for _, phi := range phis {
		for _, pred := range phi.Block.Preds {
			phi.AddIncoming(u.leaving(pred).value, pred)
		}
	}
}

// Use is operand Index of User.
type Use struct {
	User  *ir.Value
	Index int
}

// Block is where the operand is needed: for a phi, at the end of the incoming block.
func (use Use) Block() *ir.Block {
	if use.User.Op == ir.OpPhi {
		return use.User.Blocks[use.Index]
	}
	return use.User.Block
}

// UsesOutside lists the uses of v whose Block is not inside.
func UsesOutside(v *ir.Value, inside func(*ir.Block) bool) (uses []Use) {
	var users []*ir.Value
	for _, user := range v.Users {
		if user.Op == ir.OpPhi || !inside(user.Block) {
			users = append(users, user)
		}
	}
	slices.SortFunc(users, func(a, b *ir.Value) int { return a.ID - b.ID })
	for _, user := range slices.Compact(users) {
		for i, arg := range user.Args {
			if use := (Use{user, i}); arg == v && !inside(use.Block()) {
				uses = append(uses, use)
			}
		}
	}
	return uses
}

// Rewrite gives each use the variable's value there. A use must precede any definition in its own block.
func (u *Updater) Rewrite(uses []Use) {
	for _, use := range uses {
		if use.User.Op == ir.OpPhi {
			use.User.SetArg(use.Index, u.AtEnd(use.Block()))
		} else {
			use.User.SetArg(use.Index, u.AtStart(use.Block()))
		}
	}
}
