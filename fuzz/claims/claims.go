// Package claims tests what the optimiser's analyses say of a module against the values of a run.
// That finds a wrong analysis before any pass has happened to rely on it.
package claims

import (
	"fmt"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/alias"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/analysis/lazy"
	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/interp"
)

// Claim is what the analyses say of one instruction, each time that it runs.
type Claim struct {
	Known  analysis.Known   // of an integer, unless it is poison
	Ranges []analysis.Range // the same, from each analysis that has one
	Apart  []*ir.Value      // the dominating loads and stores whose latest run shares no byte with this access
}

// Of lists the claims about the reachable instructions of a definition, by ID.
func Of(f *ir.Func) []Claim {
	const maxEarlier = 32
	dom := ir.NewDomTree(f)
	values, ranges, aliases := analysis.NewValues(f, dom), lazy.New(f, dom), alias.New(f)
	claims := make([]Claim, f.NumValues())
	var accesses []*ir.Value
	for _, b := range dom.Preorder() {
		for v := range b.All() {
			claim := &claims[v.ID]
			if v.Type.IsInt() && !v.Op.IsTerminator() {
				claim.Known, claim.Ranges = values.Known(v, nil), []analysis.Range{values.Range(v, nil), ranges.Defined(v)}
			}
			if !v.IsSimpleAccess() {
				continue
			}
			for _, earlier := range accesses[max(len(accesses)-maxEarlier, 0):] {
				if (v.Op == ir.OpStore || earlier.Op == ir.OpStore) && dom.Available(earlier, v) && !aliases.MayOverlap(aliases.Of(earlier), aliases.Of(v)) {
					claim.Apart = append(claim.Apart, earlier)
				}
			}
			accesses = append(accesses, v)
		}
	}
	return claims
}

// Broken is a claim that a run with no UB contradicts.
type Broken struct {
	Instr   *ir.Value
	Input   interp.Input
	Message string
}

func (b *Broken) Error() string {
	return fmt.Sprintf("in @%s, %s: %s, on the input %s", b.Instr.Block.Func.Name, asm.FormatInstr(b.Instr), b.Message, b.Input)
}

// Check runs a function on some inputs, and gives the first claim that fails in it or in its callees, or nil.
func Check(entry *ir.Func, inputs []interp.Input) *Broken {
	m := entry.Module
	c := checker{layout: m.Layout, claims: make([][]Claim, m.NumGlobals())}
	for f := range m.Definitions() {
		c.claims[f.ID] = Of(f)
	}
	program := interp.Load(m)
	for _, input := range inputs {
		c.broken = nil
		outcome := program.Run(entry, input, interp.Options{Mode: interp.Source, Hook: c.see})
		if c.broken != nil && outcome.Ending.IsDefined() {
			c.broken.Input = input
			return c.broken
		}
		outcome.Release()
	}
	program.Release()
	return nil
}

type checker struct {
	layout *ir.Layout
	claims [][]Claim       // by the ID of the function
	latest [][]interp.Word // the address of each access, by the depth of calls and its ID
	broken *Broken
}

func (c *checker) see(step interp.Step) {
	v := step.Instr
	if c.broken != nil || v.Block == nil {
		return
	}
	claim := &c.claims[v.Block.Func.ID][v.ID]
	message := checkValue(step.Value, claim)
	if message == "" && v.IsSimpleAccess() {
		message = c.checkAccess(step, claim)
	}
	if message != "" {
		c.broken = &Broken{Instr: v, Message: message}
	}
}

func checkValue(value interp.Value, claim *Claim) string {
	if claim.Ranges == nil || len(value.Words) != 1 || !value.Words[0].IsConcrete() || value.Words[0].Object != 0 {
		return ""
	}
	n := apint.New(claim.Known.Width(), value.Words[0].Bits)
	if n.Intersects(claim.Known.Zero) || !claim.Known.One.SubsetOf(n) {
		return fmt.Sprintf("it is %s, against its known bits (zeros %s, ones %s)", n, claim.Known.Zero, claim.Known.One)
	}
	for _, r := range claim.Ranges {
		if !r.Contains(n) {
			return fmt.Sprintf("it is %s, outside its range %s", n, r)
		}
	}
	return ""
}

func (c *checker) checkAccess(step interp.Step, claim *Claim) string {
	v := step.Instr
	here := step.Operand(len(v.Args) - 1).Words[0]
	if missing := step.Depth + 1 - len(c.latest); missing > 0 {
		c.latest = append(c.latest, make([][]interp.Word, missing)...)
	}
	if n := v.Block.Func.NumValues(); len(c.latest[step.Depth]) < n {
		c.latest[step.Depth] = make([]interp.Word, n)
	}
	latest := c.latest[step.Depth]
	latest[v.ID] = here
	for _, earlier := range claim.Apart {
		there := latest[earlier.ID]
		if here.IsConcrete() && there.IsConcrete() && here.Object != 0 && here.Object == there.Object &&
			here.Bits < there.Bits+c.layout.StoreSize(earlier.AccessType()) && there.Bits < here.Bits+c.layout.StoreSize(v.AccessType()) {
			return "it overlaps " + asm.FormatInstr(earlier) + ", which is said not to alias it"
		}
	}
	return ""
}
