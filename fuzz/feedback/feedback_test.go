package feedback

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/corpus"
	"misfold/fuzz/oracle"
)

var (
	stage = door.NewStage("pass", "")
	named = map[string]oracle.Rewrite{"a": stage.Rewrite("a"), "b": stage.Rewrite("b")}
)

func firingInTurn(names ...string) oracle.Result {
	var rewrites []oracle.Rewrite
	for _, name := range names {
		rewrites = append(rewrites, named[name])
	}
	return oracle.Result{Rewrites: [][]oracle.Rewrite{rewrites}}
}

func observe(seen Set, results ...oracle.Result) *Round {
	round := NewRound(seen, len(results))
	for i, result := range results {
		round.Observe(i, oracle.Program{}, oracle.Plan{}, result)
	}
	return round
}

func TestNewRewritesAndNewPairsAreChosen(t *testing.T) {
	seen := NewSet()
	round := observe(seen, firingInTurn("a"), firingInTurn("a", "b", "a"), firingInTurn())
	chosen, _ := round.Choose()
	if len(chosen) != 1 || chosen[0].Program != 1 {
		t.Fatalf("chose %+v", chosen)
	}
	if got, want := round.Coverage(), (corpus.Tally{"pass/a": 2, "pass/b": 1}); !maps.Equal(got, want) {
		t.Errorf("coverage is %v", got)
	}
	seen.add(chosen[0].Reached)
	chosen, yield := observe(seen, firingInTurn("a", "b"), firingInTurn("a", "a")).Choose()
	if len(chosen) != 1 || chosen[0].Program != 1 || yield != 1 {
		t.Errorf("chose %+v, with a yield of %d", chosen, yield)
	}
}

// Kept inputs record events by number, so a change of the hash would make every campaign start afresh.
func TestEventsAreStable(t *testing.T) {
	chosen, _ := observe(NewSet(), firingInTurn("a")).Choose()
	if want := []Event{41027, 53614}; !slices.Equal(chosen[0].Reached, want) {
		t.Errorf("reached %v", chosen[0].Reached)
	}
}

func TestEffectsOfAPass(t *testing.T) {
	module := func(body string) *ir.Module {
		m, err := asm.Parse("f.ll", []byte("define i8 @f(i8 %x) {\n"+body+"\nret i8 %y\n}"))
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	before := module("%y = mul i8 %x, 2")
	if same := module("%y = mul i8 %x, 2"); outline(before) != outline(same) || effects(nil, "p", before, same) != nil {
		t.Error("an untouched module counts as changed")
	}
	respelled := func(flags, bytes string) hash {
		return outline(module("%p = getelementptr " + flags + " i8, ptr null, i8 %x\n%y = extractvalue [2 x i8] " + bytes + ", 0"))
	}
	if respelled("inbounds nusw", "[i8 65, i8 66]") != respelled("inbounds", `c"AB"`) {
		t.Error("another spelling counts as a change")
	}
	if outline(before) == outline(module("%y = mul i8 %x, 3")) {
		t.Error("another constant goes unseen")
	}
	if events := effects(nil, "p", before, module("%y = shl i8 %x, 1")); len(events) != 3 {
		t.Errorf("want what went, what came and the pair; have %v", events)
	}
}

func TestPassOf(t *testing.T) {
	for pipeline, want := range map[string]string{
		"gvn": "gvn", "function(loop-mssa(licm))": "licm", "instcombine<no-verify-fixpoint>": "instcombine",
		"default<O2>": "default<O2>", "sroa,gvn": severalPasses,
	} {
		if got := passOf(pipeline); got != want {
			t.Errorf("%s: %s", pipeline, got)
		}
	}
}

func TestGuideLearnsBehindTheHorizon(t *testing.T) {
	g := NewGuide("ours")
	g.Add(Kept{"rich", corpus.Origin{Stream: "ours", Round: 3, Yield: 9, Reached: []Event{1}}},
		Kept{"poor", corpus.Origin{Stream: "theirs", Round: 500, Yield: 1, Reached: []Event{2}}})
	if seen := g.Advance(10); seen.Has(1) || !seen.Has(2) {
		t.Error("round 10 must know the other stream's input, and not that of round 3")
	}
	if !g.Advance(100).Has(1) {
		t.Error("round 100 does not know of round 3")
	}
	leads, rng := corpus.Tally{}, rand.New(rand.NewPCG(1, 1))
	for range 100 {
		lead, _ := g.Lead(rng)
		leads.Add(lead.Name, 1)
	}
	if leads["rich"] < 90 {
		t.Errorf("leads: %v", leads)
	}
}
