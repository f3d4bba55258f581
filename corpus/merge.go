package corpus

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Merge adds to the campaign what other folders hold, and only reads those. It reads all before it writes,
// and saves the progress last. Merging a folder again changes nothing, so a merge that was killed can be repeated.
func (c *Campaign) Merge(sources []Store) error {
	m := merger{faults: map[string][]findingCopy{}, folders: map[string]string{}, inputs: map[string]Store{}}
	for _, s := range slices.Concat([]Store{c.Store}, sources) {
		if err := m.read(s); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.faults)) {
		if err := c.adopt(name, choose(m.faults[name])); err != nil {
			return err
		}
	}
	for name, from := range m.inputs {
		if err := c.copyInput(from, name); err != nil {
			return err
		}
	}
	if m.progress.Format == 0 { // the findings are all from checks
		return nil
	}
	return c.Save(m.progress)
}

// merger is the union of some folders.
type merger struct {
	progress Progress
	faults   map[string][]findingCopy // by the name of their folder in the result
	folders  map[string]string        // that name, by each that a fault goes by
	inputs   map[string]Store         // the first that has each
}

// findingCopy is a fault as one folder has it.
type findingCopy struct {
	Finding
	program string
}

func (m *merger) read(s Store) error {
	// The progress comes first: if a hunt is running there, it then claims nothing that is not copied.
	progress, errProgress := s.Progress()
	findings, errFindings := s.Findings()
	names, errInputs := s.InputNames()
	if err := cmp.Or(errProgress, errFindings, errInputs); err != nil {
		return err
	}
	m.addFindings(findings)
	for _, name := range names {
		if _, has := m.inputs[name]; has {
			continue
		} else if _, err := s.Input(name); err != nil {
			return err
		}
		m.inputs[name] = s
	}
	m.progress.merge(progress, len(m.faults))
	return nil
}

// addFindings takes in those of one store. Each joins the folder of its own name, or else one for the same fault that this store lacks.
func (m *merger) addFindings(findings []Finding) {
	own := map[string]bool{}
	for _, f := range findings {
		own[f.Name()] = true
	}
	for _, f := range findings {
		folder := f.Name()
		for _, name := range f.names() {
			if other, met := m.folders[name]; met && m.faults[folder] == nil && !own[other] {
				folder = other
			}
		}
		for _, name := range f.names() {
			m.folders[name] = cmp.Or(m.folders[name], folder)
		}
		program, _ := os.ReadFile(f.File()) // Damage has the error
		m.faults[folder] = append(m.faults[folder], findingCopy{f, string(program)})
	}
}

// choose gives the copy of a fault to keep. The latest news of each program counts, and one that fails beats one that is fixed.
func choose(copies []findingCopy) findingCopy {
	var programs []findingCopy
	holders := map[string]int{}
	for _, c := range copies {
		holders[c.program]++
		if i := slices.IndexFunc(programs, func(p findingCopy) bool { return p.program == c.program }); i < 0 {
			programs = append(programs, c)
		} else if c.supersedes(programs[i]) {
			programs[i] = c
		}
	}
	weight := func(c findingCopy) int { // a damaged copy has no verdict, and comes last
		return slices.Index([]State{Fixed, New, StillFailing, FailingAgain}, c.Status.Verdict)
	}
	return slices.MaxFunc(programs, func(a, b findingCopy) int {
		return cmp.Or(weight(a)-weight(b), holders[a.program]-holders[b.program], a.Status.Time.Compare(b.Status.Time))
	})
}

// supersedes compares two statuses of one program. "Fixed" overrules only the failures that its hunt knew of,
// so that of two shards that disagree, the one that saw the fault is believed.
func (c findingCopy) supersedes(other findingCopy) bool {
	a, b := c.Status, other.Status
	switch {
	case c.Damage != nil || other.Damage != nil:
		return c.Damage == nil
	case a.Verdict == Fixed && b.Verdict != Fixed:
		return !a.After.Before(b.Time)
	case a.Verdict != Fixed && b.Verdict == Fixed:
		return a.Time.After(b.After)
	case a.Time.Equal(b.Time):
		return a.Skipped != "" && b.Skipped == ""
	}
	return a.Time.After(b.Time)
}

// adopt makes the campaign's finding of that name the chosen one.
func (c *Campaign) adopt(name string, chosen findingCopy) error {
	own := c.read(name)
	if own.Dir == chosen.Dir {
		return nil
	} else if program, _ := os.ReadFile(own.File()); own.Damage == nil && string(program) == chosen.program {
		return own.SetStatus(chosen.Status)
	}
	files, err := readFiles(chosen.Dir)
	if err == nil {
		_, err = c.put(name, files, true)
	}
	return err
}

// readFiles gives the regular files in a folder. A link could lead out of the campaign.
func readFiles(dir string) (map[string][]byte, error) {
	entries, err := os.ReadDir(dir)
	files := map[string][]byte{}
	for _, entry := range entries {
		if err == nil && entry.Type().IsRegular() {
			files[entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name()))
		}
	}
	return files, err
}

func (c *Campaign) copyInput(from Store, name string) error {
	if from.Dir == c.Dir {
		return nil
	}
	text, err := os.ReadFile(filepath.Join(from.InputsDir(), name))
	if err != nil {
		return err
	}
	return c.writeInput(name, text)
}

// merge takes in another campaign, after which there are so many findings. Two copies of a stream have
// checked the same programs as far as both got, so only the one that got further counts.
func (p *Progress) merge(other Progress, findings int) {
	if p.Format == 0 {
		*p = other
		return
	}
	before := Sample{p.Seconds, p.Counts.Programs, 0}
	if len(p.Timeline) > 0 {
		before.Findings = p.Timeline[len(p.Timeline)-1].Findings
	}
	gained := false
	for name, theirs := range other.Streams {
		if ours := p.Stream(name); theirs.isAhead(ours) {
			*ours, gained = *theirs, true
		}
	}
	if !gained {
		return
	}
	p.Counts, p.Seconds, p.Seed = Counts{}, 0, other.Seed
	for _, name := range slices.Sorted(maps.Keys(p.Streams)) {
		p.Counts.Add(p.Streams[name].Counts)
		p.Seconds += p.Streams[name].Seconds
	}
	// What the other campaign adds is the end of its timeline, which is moved to end where the sums do.
	for _, s := range other.Timeline {
		s.Seconds += p.Seconds - other.Seconds
		s.Programs += p.Counts.Programs - other.Counts.Programs
		s.Findings = max(before.Findings, findings-other.Timeline[len(other.Timeline)-1].Findings+s.Findings)
		if s.Seconds > before.Seconds && s.Programs >= before.Programs && s.Programs < p.Counts.Programs {
			p.Timeline = append(p.Timeline, s)
		}
	}
	p.Mark(findings)
}

func (s *Stream) isAhead(other *Stream) bool {
	return cmp.Or(s.Next+len(s.Beyond)-other.Next-len(other.Beyond), s.Counts.Programs-other.Counts.Programs, cmp.Compare(s.Seconds, other.Seconds)) > 0
}
