package corpus

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"
)

// statusFormat is the version of a finding's status file that this build writes, and the newest that it reads.
const statusFormat = 1

// State is how a stored fault stands.
type State string

// The states.
const (
	New          State = "new" // no hunt has replayed it since it was stored
	StillFailing State = "still failing"
	FailingAgain State = "failing again" // after it was fixed
	Fixed        State = "fixed"
	NotReplayed  State = "not replayed" // is never a Verdict
)

// Status is what later runs have learnt of a stored fault. A finding with no status file is New.
type Status struct {
	Format   int       `json:"format"`
	Verdict  State     `json:"verdict"`            // the latest that was decided
	Time     time.Time `json:"time,omitzero"`      // of the verdict
	After    time.Time `json:"after,omitzero"`     // of the verdict before it
	Compiler string    `json:"compiler,omitempty"` // that gave the verdict
	Skipped  string    `json:"skipped,omitempty"`  // why the latest hunt gave none
	Stale    bool      `json:"stale,omitempty"`    // the reason lies in the file, which the next one found replaces
	// Alias is the ID that the fault has now, if its stage or cause reads otherwise than when it was stored.
	Alias string `json:"alias,omitempty"`
}

// State is the verdict, if the latest hunt gave one.
func (s Status) State() State {
	if s.Skipped != "" {
		return NotReplayed
	}
	return s.Verdict
}

// Passed is the status after the finding has passed on a compiler.
func (s Status) Passed(compiler string) Status {
	return Status{Verdict: Fixed, Time: time.Now().UTC(), After: s.Time, Compiler: compiler, Alias: s.Alias}
}

// Failed is the status after the fault has been seen in a compiler.
func (s Status) Failed(compiler string) Status {
	next := s.Passed(compiler)
	if next.Verdict = StillFailing; s.Verdict == Fixed {
		next.Verdict = FailingAgain
	}
	return next
}

// Unreplayed is the status after a hunt has given no verdict.
func (s Status) Unreplayed(reason string, stale bool) Status {
	s.Skipped, s.Stale = reason, stale
	return s
}

func (s Status) encode() ([]byte, error) {
	s.Format = statusFormat
	text, err := json.MarshalIndent(s, "", "  ")
	return append(text, '\n'), err
}

// SetStatus replaces the finding's stored status in one step.
func (f *Finding) SetStatus(status Status) error {
	text, err := status.encode()
	if err != nil {
		return err
	}
	f.Status = status
	return renameio.WriteFile(filepath.Join(f.Dir, StatusFile), text, 0o666, renameio.WithTempDir(f.Dir))
}

func readStatus(dir string) (s Status, err error) {
	path := filepath.Join(dir, StatusFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Status{Verdict: New}, nil
	} else if err != nil {
		return s, err
	}
	switch err := json.Unmarshal(text, &s); {
	case s.Format > statusFormat:
		return s, fmt.Errorf("%s: this misfold reads statuses up to format %d; a newer one wrote this file", path, statusFormat)
	case err != nil || s.Format < 1 || !slices.Contains([]State{New, StillFailing, FailingAgain, Fixed}, s.Verdict) ||
		s.Alias != "" && !validID().MatchString(s.Alias):
		return s, fmt.Errorf("%s: not the status of a finding; delete this file, and the next hunt writes it again", path)
	}
	return s, nil
}
