// Package door is the one place that every rewrite of the compiler asks before it fires.
// That gives counters, coverage, fuel against endless rewriting, bisection and planted bugs.
package door

import "errors"

// Stage is a pass, or a part of a back end: something that a finding can blame.
// Declare it, its rewrites and its plants as package variables; they do not change afterwards.
type Stage struct {
	Name     string
	Summary  string
	Rewrites []*Rewrite
	Plants   []*Plant
}

// Rewrite is one optional change to a program. The result must be right whether or not it fires.
type Rewrite struct {
	Stage *Stage
	Name  string
}

// Plant is a deliberate bug, off unless a Door names it. Plants measure the fuzzer.
type Plant struct {
	Stage   *Stage
	Name    string
	Summary string
}

// NewStage declares a stage.
func NewStage(name, summary string) *Stage { return &Stage{Name: name, Summary: summary} }

// Rewrite declares a rewrite of s.
func (s *Stage) Rewrite(name string) *Rewrite {
	r := &Rewrite{s, name}
	s.Rewrites = append(s.Rewrites, r)
	return r
}

// Plant declares a bug in s.
func (s *Stage) Plant(name, summary string) *Plant {
	p := &Plant{s, name, summary}
	s.Plants = append(s.Plants, p)
	return p
}

func (r *Rewrite) String() string { return r.Stage.Name + "/" + r.Name }

// ErrEndless is the value with which Allows panics when the fuel is gone.
var ErrEndless = errors.New("the rewriting does not end")

// Door belongs to one compilation. Its zero value allows everything and plants nothing.
type Door struct {
	Plant  string         // the name of the bug to switch on
	Fuel   int            // if not zero, one more rewrite than this is a hang
	OnFire func(*Rewrite) // if not nil, hears of each rewrite that is allowed

	// OnMutant, if not nil, hears of each mutant of a peephole rule that might change the result if it were planted.
	OnMutant func(name string)

	Fired int      // how many were allowed
	Last  *Rewrite // the latest of them

	limit   int
	limited bool
}

// StopAfter refuses every rewrite after the first n, for bisection.
func (d *Door) StopAfter(n int) { d.limit, d.limited = n, true }

// IsLimited reports whether StopAfter has been called.
func (d *Door) IsLimited() bool { return d.limited }

// Allows reports whether r may fire now. Ask last, once the rewrite is sure to happen, and before any change.
func (d *Door) Allows(r *Rewrite) bool {
	if d.limited && d.Fired >= d.limit {
		return false
	}
	d.Fired++
	d.Last = r
	if d.Fuel != 0 && d.Fired > d.Fuel {
		panic(ErrEndless)
	}
	if d.OnFire != nil {
		d.OnFire(r)
	}
	return true
}

// Planted reports whether the bug p is switched on.
func (d *Door) Planted(p *Plant) bool { return d.Plant == p.Name }
