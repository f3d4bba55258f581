package corpus

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// campaignFormat is the version of campaign.json that this build writes, and the newest that it reads.
const campaignFormat = 2

func (s Store) progressFile() string { return filepath.Join(s.Dir, "campaign.json") }

// Progress reads the state of the campaign. Where no hunt has run, its Format is zero.
func (s Store) Progress() (p Progress, err error) {
	text, err := os.ReadFile(s.progressFile())
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	} else if err != nil {
		return p, err
	}
	err = json.Unmarshal(text, &p)
	switch {
	case p.Format > campaignFormat:
		return p, fmt.Errorf("%s: this misfold reads campaigns up to format %d; a newer one wrote this file", s.progressFile(), campaignFormat)
	case err != nil:
		return p, fmt.Errorf("%s: %w", s.progressFile(), err)
	case p.Format < 1:
		return p, fmt.Errorf("%s: not the state of a misfold campaign", s.progressFile())
	case p.Format == 1:
		err = p.upgradeFromFormat1(text)
	}
	if err = cmp.Or(err, p.validate()); err != nil {
		return p, fmt.Errorf("%s: %w", s.progressFile(), err)
	}
	return p, nil
}

// Campaign is a Store that one hunt holds.
type Campaign struct {
	Store
	lock *flock.Flock
}

// Begin makes the folder if need be, and keeps other hunts out of it until Close.
func (s Store) Begin() (*Campaign, error) {
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(s.Dir, ".lock"))
	if held, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !held {
		return nil, fmt.Errorf("%s: another hunt is running in this folder; give this one its own --out", s.Dir)
	}
	s.sweep()
	return &Campaign{s, lock}, nil
}

// Save replaces the stored progress in one step.
func (c *Campaign) Save(p Progress) error {
	p.Format = campaignFormat
	text, err := json.MarshalIndent(p, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(c.progressFile(), append(text, '\n'), 0o666, renameio.WithTempDir(c.Dir))
}

// Close lets other hunts in.
func (c *Campaign) Close() error { return c.lock.Unlock() }
