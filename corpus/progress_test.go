package corpus

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRoundsFinishInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		order := rapid.Permutation([]int{0, 1, 2, 3, 4, 5}).Draw(t, "order")
		var s Stream
		for _, round := range order {
			if s.IsDone(round) {
				t.Fatalf("%d is done too early: %+v", round, s)
			}
			if s.Finish(round); !s.IsDone(round) {
				t.Fatalf("%d is not done: %+v", round, s)
			}
		}
		if s.Next != len(order) || len(s.Beyond) != 0 {
			t.Fatalf("%+v", s)
		}
	})
}

func TestTimelineStaysShortAndEven(t *testing.T) {
	var p Progress
	for range 50_000 {
		p.Seconds += 2
		p.Mark(0)
	}
	if n := len(p.Timeline); n < 100 || n > 400 || p.Timeline[n-1].Seconds != p.Seconds {
		t.Fatalf("%d samples, up to %+v", n, p.Timeline[n-1])
	}
	for i, sample := range p.Timeline[1:] {
		if gap := sample.Seconds - p.Timeline[i].Seconds; gap > p.Seconds/50 {
			t.Errorf("a gap of %v s before %+v", gap, sample)
		}
	}
}

func TestKeptInputsComeBack(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	kept := Input{Program{"define void @f() {\n  ret void\n}\n", "f", "i8 1\ni8 2"}, Origin{"s", 3, 1 << 63, 5, 7, []uint16{1, 65535}}}
	name, err := store.Keep(kept)
	if again, _ := store.Keep(kept); err != nil || again != name {
		t.Fatal(err, name, again)
	}
	read, err := store.Input(name)
	if err != nil || !strings.HasSuffix(read.IR, kept.IR) || read.Inputs != kept.Inputs || !reflect.DeepEqual(read.Origin, kept.Origin) {
		t.Errorf("%v: %+v", err, read)
	}
	if err := os.WriteFile(filepath.Join(store.InputsDir(), "other.ll"), []byte(kept.IR), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Input("other.ll"); err == nil || !strings.Contains(err.Error(), "other.ll:1:1") {
		t.Errorf("a stray file gives %v", err)
	}
}
