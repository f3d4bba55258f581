package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// narrow drops the parts that the tools lack or the user left out. What changed and is then untested becomes a gap.
func (r *run) narrow(ctx context.Context) error {
	var kept []*Selected
	dropped := map[string]string{} // a reason for each file that lost a part
	for _, part := range r.Parts {
		reason, err := r.obstacle(ctx, part)
		if err != nil {
			return fmt.Errorf("%s: %w", part, err)
		} else if reason == "" {
			kept = append(kept, part)
			continue
		}
		for _, file := range part.Files {
			dropped[file] = "none of its users can be tested: " + reason
		}
		if part.Changed {
			r.addGap(Gap{part.Files[0], part.String() + " is not tested: " + reason})
		}
	}
	r.Parts = kept
	for _, file := range r.Files {
		isTested := slices.ContainsFunc(kept, func(p *Selected) bool { return slices.Contains(p.Files, file) })
		if dropped[file] != "" && !isTested && !slices.ContainsFunc(r.Gaps, func(g Gap) bool { return g.File == file }) {
			r.addGap(Gap{file, dropped[file]})
		}
	}
	return nil
}

// obstacle is why a part cannot be tested, or "".
func (r *run) obstacle(ctx context.Context, part *Selected) (string, error) {
	if part.Kind == Target {
		if list := r.Choice.Targets; list != "" && !slices.Contains(strings.Split(list, ","), part.Name) {
			return "--targets leaves it out", nil
		}
		return r.Subject.LacksTarget(ctx, part.Name)
	}
	pipeline := r.Subject.Pipeline()
	words := strings.FieldsFunc(pipeline, func(r rune) bool { return strings.ContainsRune(",()<> ", r) })
	switch {
	case pipeline == "":
	case !slices.Contains(words, part.Name) && !slices.Contains(words, "default"):
		return "the given passes leave it out", nil
	case slices.Contains(words, "default") || r.IsLLVM && strings.Contains(pipeline, ","):
		part.Hidden = true
	}
	return r.Subject.LacksPass(ctx, part.Name)
}
