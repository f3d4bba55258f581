package corpus

import (
	"encoding/json"
	"maps"
	"slices"
)

// Counts is what became of some programs.
type Counts struct {
	Programs     int   `json:"programs"`
	OK           int   `json:"ok"`
	Failed       int   `json:"failed"`
	Inconclusive int   `json:"inconclusive"`
	Unsupported  int   `json:"unsupported"`
	Instructions int   `json:"instructions"` // of decided programs, before optimisation
	Targets      Tally `json:"targets"`      // programs that really ran on each
	Reasons      Tally `json:"reasons"`      // why programs were inconclusive or unsupported
	Coverage     Tally `json:"coverage"`     // programs in which each "stage/rewrite" fired, or that each pass of LLVM changed
}

// Tally counts by name. The nil Tally is empty.
type Tally map[string]int

// Add counts n more of a name.
func (t *Tally) Add(name string, n int) {
	if *t == nil {
		*t = Tally{}
	}
	(*t)[name] += n
}

// MarshalJSON gives an object even for a nil Tally.
func (t Tally) MarshalJSON() ([]byte, error) {
	if t == nil {
		return []byte("{}"), nil
	}
	return json.Marshal(map[string]int(t))
}

// Add counts other's programs too.
func (c *Counts) Add(other Counts) {
	c.Programs += other.Programs
	c.OK += other.OK
	c.Failed += other.Failed
	c.Inconclusive += other.Inconclusive
	c.Unsupported += other.Unsupported
	c.Instructions += other.Instructions
	for name, n := range other.Targets {
		c.Targets.Add(name, n)
	}
	for name, n := range other.Coverage {
		c.Coverage.Add(name, n)
	}
	// Reasons can hold names from the IR, and the table must not grow all night.
	const mostReasons = 500
	for _, reason := range slices.Sorted(maps.Keys(other.Reasons)) {
		if n := other.Reasons[reason]; len(c.Reasons) < mostReasons || c.Reasons[reason] > 0 {
			c.Reasons.Add(reason, n)
		} else {
			c.Reasons.Add("other", n)
		}
	}
}
