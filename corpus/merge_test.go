package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// hunt checks ten programs a second in a stream, and keeps one input.
func hunt(t *testing.T, s Store, stream string, seconds int) Store {
	campaign, p := must(s.Begin()), must(s.Progress())
	own := p.Stream(stream)
	for range seconds {
		counts := Counts{Programs: 10, OK: 10, Coverage: Tally{"gvn/load": 1}}
		own.Finish(own.Next)
		own.Counts.Add(counts)
		p.Counts.Add(counts)
		own.Seconds, p.Seconds = own.Seconds+1, p.Seconds+1
		p.Mark(len(must(s.Findings())))
	}
	must(s.Keep(Input{Origin: Origin{Stream: stream, Round: own.Next}}))
	if err := errors.Join(campaign.Save(p), campaign.Close()); err != nil {
		t.Fatal(err)
	}
	return s
}

func merge(t *testing.T, into Store, sources ...Store) Store {
	t.Helper()
	campaign := must(into.Begin())
	if err := errors.Join(campaign.Merge(sources), campaign.Close()); err != nil {
		t.Fatal(err)
	}
	return into
}

func fresh(t *testing.T) Store { return Store{Dir: t.TempDir()} }

func copyOf(t *testing.T, s Store) Store {
	twin := fresh(t)
	if err := os.CopyFS(twin.Dir, os.DirFS(s.Dir)); err != nil {
		t.Fatal(err)
	}
	return twin
}

func snapshot(s Store) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(s.Dir, func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path)
		files[path] = string(text)
		return nil
	})
	return files
}

func TestNightsOfShardsCountOnce(t *testing.T) {
	merged := fresh(t)
	for night := 1; night <= 3; night++ {
		a, b := copyOf(t, merged), copyOf(t, merged)
		add(a, "both", "a")
		add(b, "both", "b")
		add(b, fmt.Sprint("night ", night), "")
		hunt(t, a, "a", 100)
		hunt(t, b, "b", 150)
		source := snapshot(a)
		if night == 2 {
			merged = fresh(t)
		}
		p := must(merge(t, merged, a, b, a).Progress())
		if p.Counts.Programs != 2500*night || p.Seconds != 250*float64(night) || p.Counts.Coverage["gvn/load"] != 250*night ||
			len(must(merged.InputNames())) != 2*night || len(must(merged.Findings())) != 1+night {
			t.Fatalf("night %d: %+v in %v s", night, p.Counts, p.Seconds)
		}
		var before Sample
		for _, s := range p.Timeline {
			if s.Seconds <= before.Seconds || s.Seconds > before.Seconds+10 || float64(s.Programs) != 10*s.Seconds || s.Findings < before.Findings {
				t.Fatalf("night %d: %+v follows %+v", night, s, before)
			}
			before = s
		}
		if before != (Sample{p.Seconds, p.Counts.Programs, 1 + night}) {
			t.Errorf("night %d ends at %+v", night, before)
		}
		if once := snapshot(merged); !maps.Equal(snapshot(merge(t, merged, b, a, merged)), once) || !maps.Equal(snapshot(a), source) {
			t.Errorf("night %d: a merge has changed a source, or a second one the result", night)
		}
	}
}

func TestShardsThatDisagree(t *testing.T) {
	type night func(s Store, f *Finding)
	passes := func(_ Store, f *Finding) { set(t, f, f.Status.Passed("x")) }
	fails := func(_ Store, f *Finding) { set(t, f, f.Status.Failed("x")) }
	skips := func(_ Store, f *Finding) { set(t, f, f.Status.Unreplayed("why", false)) }
	damages := func(_ Store, f *Finding) { write(t, f.File(), "") }
	findsAnother := func(s Store, f *Finding) { passes(s, f); add(s, "a", "another") }
	for name, c := range map[string]struct {
		shards [2]night
		state  State
		input  string
	}{
		"both pass":          {[2]night{passes, passes}, Fixed, "first"},
		"one did not try":    {[2]night{passes, skips}, Fixed, "first"},
		"none tried":         {[2]night{skips, skips}, NotReplayed, "first"},
		"a later pass":       {[2]night{fails, passes}, StillFailing, "first"},
		"another program":    {[2]night{findsAnother, passes}, FailingAgain, "another"},
		"one copy is spoilt": {[2]night{damages, passes}, Fixed, "first"},
	} {
		base := fresh(t)
		fails(base, new(add(base, "a", "first")))
		var shards []Store
		for _, night := range c.shards {
			shard := copyOf(t, base)
			night(shard, &must(shard.Findings())[0])
			shards = append(shards, shard)
		}
		for range 2 {
			slices.Reverse(shards)
			for _, into := range []Store{fresh(t), copyOf(t, base)} {
				if all := must(merge(t, into, shards...).Findings()); len(all) != 1 || all[0].Status.State() != c.state || all[0].Input != c.input {
					t.Errorf("%s: %+v", name, all)
				}
			}
		}
	}
}

func TestMergeOpensFormat1Whole(t *testing.T) {
	old := Store{Dir: "testdata/format1"}
	later := hunt(t, copyOf(t, old), "seed 7, shard 1/1", 1)
	write(t, must(later.Findings())[0].File(), "damaged")
	merged := merge(t, fresh(t), old, later, hunt(t, fresh(t), "other", 2), old)
	findings := must(merged.Findings())
	if p := must(merged.Progress()); p.Counts.Programs != 36+10+20 || p.Counts.Reasons["out of fuel"] != 3 || len(findings) != 1 {
		t.Fatalf("%+v: %+v", p, findings)
	}
	if files := must(readFiles(findings[0].Dir)); !maps.EqualFunc(files, must(readFiles(must(old.Findings())[0].Dir)), slices.Equal) {
		t.Errorf("the finding has become %q", files)
	}
}

func TestABadSourceChangesNothing(t *testing.T) {
	good, bad, into := hunt(t, fresh(t), "a", 1), hunt(t, fresh(t), "b", 1), hunt(t, fresh(t), "c", 1)
	add(good, "a", "")
	write(t, bad.progressFile(), "{")
	before, campaign := snapshot(into), must(into.Begin())
	if err := campaign.Merge([]Store{good, bad}); err == nil || !strings.HasPrefix(err.Error(), bad.progressFile()) || !maps.Equal(snapshot(into), before) {
		t.Errorf("%v: %v", err, snapshot(into))
	}
}

func TestAFaultUnderTwoNamesIsMergedOnce(t *testing.T) {
	old, young := fresh(t), fresh(t)
	today := add(young, "as it reads today", "")
	for _, cause := range []string{"as it read before", "likewise"} {
		set(t, new(add(old, cause, "")), Status{Verdict: StillFailing, Alias: today.ID()})
	}
	merged := merge(t, fresh(t), old, young)
	once := snapshot(merged)
	if all := must(merge(t, merged, young, old).Findings()); len(all) != 2 || all[0].Cause == today.Cause || !maps.Equal(snapshot(merged), once) {
		t.Errorf("%+v", all)
	}
}
