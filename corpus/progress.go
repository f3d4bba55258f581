package corpus

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Progress is what all hunts on one folder have done.
type Progress struct {
	Format   int                `json:"format"`
	Counts   Counts             `json:"counts"`  // the sum over the streams
	Seconds  float64            `json:"seconds"` // likewise
	Seed     uint64             `json:"seed"`    // of the latest hunt
	Streams  map[string]*Stream `json:"streams"` // by StreamName
	Timeline []Sample           `json:"timeline"`
}

// Stream is the rounds of programs that one shard of one seed has checked.
type Stream struct {
	Next    int     `json:"next"`             // the first round that is not done
	Beyond  []int   `json:"beyond,omitempty"` // later rounds that are done, in order
	Counts  Counts  `json:"counts"`
	Seconds float64 `json:"seconds"`
}

// Sample is where a campaign stood after some seconds of hunting.
type Sample struct {
	Seconds  float64 `json:"seconds"`
	Programs int     `json:"programs"`
	Findings int     `json:"findings"`
}

// StreamName names a shard of a seed. Shards are counted from 0.
func StreamName(seed uint64, shard, shards int) string {
	return fmt.Sprintf("seed %d, shard %d/%d", seed, shard+1, shards)
}

// Stream gives the stream with a name, which it adds if need be.
func (p *Progress) Stream(name string) *Stream {
	if p.Streams == nil {
		p.Streams = map[string]*Stream{}
	}
	if p.Streams[name] == nil {
		p.Streams[name] = &Stream{}
	}
	return p.Streams[name]
}

// IsDone reports whether a round has been checked.
func (s *Stream) IsDone(round int) bool {
	_, found := slices.BinarySearch(s.Beyond, round)
	return found || round < s.Next
}

// Finish marks a round that was not done.
func (s *Stream) Finish(round int) {
	i, _ := slices.BinarySearch(s.Beyond, round)
	s.Beyond = slices.Insert(s.Beyond, i, round)
	for len(s.Beyond) > 0 && s.Beyond[0] == s.Next {
		s.Beyond, s.Next = s.Beyond[1:], s.Next+1
	}
}

// Mark puts the present on the timeline. The samples thin out as the campaign grows, so that there are a few hundred.
func (p *Progress) Mark(findings int) {
	const fewest = 200
	p.Timeline = append(p.Timeline, Sample{p.Seconds, p.Counts.Programs, findings})
	if len(p.Timeline) < 2*fewest {
		return
	}
	thinned, step := p.Timeline[:1], p.Seconds/fewest
	for i, sample := range p.Timeline {
		if sample.Seconds-thinned[len(thinned)-1].Seconds >= step || i == len(p.Timeline)-1 {
			thinned = append(thinned, sample)
		}
	}
	p.Timeline = thinned
}

func (p *Progress) validate() error {
	for name, s := range p.Streams {
		if s == nil || s.Next < 0 || !slices.IsSorted(s.Beyond) || len(s.Beyond) > 0 && s.Beyond[0] <= s.Next {
			return fmt.Errorf("the rounds of the stream %q make no sense", name)
		}
	}
	return nil
}

// upgradeFromFormat1 makes streams of that format's "next". It had only sums, which go to the longest stream.
func (p *Progress) upgradeFromFormat1(text []byte) error {
	var old struct{ Next Tally }
	err := json.Unmarshal(text, &old)
	longest := ""
	for name, next := range old.Next {
		p.Stream(name).Next = next
		if longest == "" || next > old.Next[longest] || next == old.Next[longest] && name < longest {
			longest = name
		}
	}
	p.Stream(longest).Counts.Add(p.Counts)
	p.Stream(longest).Seconds = p.Seconds
	return err
}
