package feedback

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"misfold/corpus"
)

// Kept is a stored input, by name.
type Kept struct {
	Name string
	corpus.Origin
}

// Guide holds what one stream of rounds learns from the kept inputs.
//
// A round learns only from the rounds before its horizon, which must all be done before it is drawn.
// So a round is the same however many workers there are, whichever finishes first, and wherever a hunt was stopped.
type Guide struct {
	stream  string
	seen    Set
	known   []Kept // oldest first
	waiting []Kept // for the horizon to pass them, in the same order
}

// NewGuide knows of no input.
func NewGuide(stream string) *Guide { return &Guide{stream: stream, seen: NewSet()} }

// Horizon is the first round from which a round does not learn. It lags far enough to keep many workers busy,
// even while one of them spends seconds on a finding.
func Horizon(round int) int {
	const shortest, longest = 64, 1 << 16
	return max(round-min(max(round/4, shortest), longest), 0)
}

// due is the round that must pass the horizon for an input to count. Those of other streams count from the start.
func (g *Guide) due(k Kept) int {
	if k.Stream != g.stream {
		return -1
	}
	return k.Round
}

func (g *Guide) compare(a, b Kept) int {
	return cmp.Or(cmp.Compare(g.due(a), g.due(b)), cmp.Compare(a.Round, b.Round), cmp.Compare(a.Name, b.Name))
}

// Add takes in some inputs. One that is waiting already is not taken twice.
func (g *Guide) Add(kept ...Kept) {
	g.waiting = append(g.waiting, kept...)
	slices.SortFunc(g.waiting, g.compare)
	g.waiting = slices.CompactFunc(g.waiting, func(a, b Kept) bool { return a.Name == b.Name })
}

// Advance learns what a round may know, and gives the events that are not new to it. Rounds must come in order.
func (g *Guide) Advance(round int) Set {
	for len(g.waiting) > 0 && g.due(g.waiting[0]) < Horizon(round) {
		k := g.waiting[0]
		g.seen.add(k.Reached)
		k.Reached = nil
		g.known, g.waiting = append(g.known, k), g.waiting[1:]
	}
	return slices.Clone(g.seen)
}

// Lead draws an input whose round is worth another try: mostly a recent one, from a round that yielded much.
func (g *Guide) Lead(rng *rand.Rand) (lead Kept, ok bool) {
	const contenders = 3
	for i := 0; i < contenders && len(g.known) > 0; i++ {
		age := int(rng.Float64() * rng.Float64() * float64(len(g.known)))
		if k := g.known[len(g.known)-1-age]; !ok || k.Yield > lead.Yield {
			lead, ok = k, true
		}
	}
	return lead, ok
}

// Any draws one of the inputs, of which there must be some.
func (g *Guide) Any(rng *rand.Rand) Kept { return g.known[rng.IntN(len(g.known))] }
