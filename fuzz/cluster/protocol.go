// Package cluster spreads a hunt over many machines with NATS JetStream.
//
// The coordinator puts jobs on a work queue. A worker pulls one, sends its outcome to the coordinator as a request,
// and acknowledges the job when the reply says that the campaign's folder holds it. Whatever goes wrong
// on the way, JetStream delivers the job again. The folder is the only record: each run of a coordinator
// is a session with a fresh queue, which it fills with the rounds that the folder does not have yet.
package cluster

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/klauspost/compress/s2"

	"misfold/fuzz/builtin"
	"misfold/fuzz/process"
)

const (
	// heartbeat is how often a worker calls on the coordinator, and tells JetStream that its jobs are in progress.
	heartbeat = time.Second
	// patience is how long a silent worker keeps its jobs, and how long any request may take.
	patience = 6 * heartbeat
)

// session names one run of a fleet's coordinator. Its ID is also the name of the queue's consumer.
type session struct{ fleet, id string }

func (s session) stream() string   { return "misfold-" + s.fleet }
func (s session) jobs() string     { return "misfold." + s.fleet + "." + s.id + ".jobs" }
func (s session) outcomes() string { return "misfold." + s.fleet + "." + s.id + ".outcomes" }

func greetings(fleet string) string { return "misfold." + fleet + ".hello" }

// isName reports whether text is safe as a part of a subject, and as the name of a stream.
func isName(text string) bool {
	const longest = 64
	return text != "" && len(text) <= longest &&
		strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}

// hello is a worker's call. An empty one only asks for the offer.
// Like offer it is plain JSON, so that any two builds can tell that they differ.
type hello struct {
	Worker  string // its name in the log
	Session string // in which it works
	Cores   int
	Refusal string // why it cannot work
}

// offer is the coordinator's answer to every hello.
type offer struct {
	Session string
	Build   string
	Terms   json.RawMessage // a subject.Terms of that build
}

// build is the same for two executables only if they draw and judge programs alike:
// it is the version of a clean checkout, and else a hash of the file.
func build() (string, error) {
	version := builtin.Version()
	if version != builtin.Unversioned && !strings.HasSuffix(version, "+dirty") {
		return version, nil
	}
	self, err := os.ReadFile(process.Self())
	return fmt.Sprintf("%s %.6x", version, sha256.Sum256(self)), err
}

// largestMessage bounds a job or an outcome before compression. The server's max_payload bounds it afterwards.
const largestMessage = 16 << 20

var errTooLarge = errors.New("the message is too large")

// pack encodes a message in at most room bytes. While it does not fit, shorten must take something out or say that it cannot.
func pack[T any](message T, room int64, shorten func(*T) bool) ([]byte, error) {
	for {
		text, err := json.Marshal(message)
		if err != nil {
			return nil, err
		}
		if packed := s2.Encode(nil, text); len(text) <= largestMessage && int64(len(packed)) <= room {
			return packed, nil
		} else if !shorten(&message) {
			return nil, errTooLarge
		}
	}
}

func unpack[T any](packed []byte) (message T, err error) {
	if size, err := s2.DecodedLen(packed); err == nil && size > largestMessage {
		return message, errTooLarge
	}
	text, err := s2.Decode(nil, packed)
	if err == nil {
		err = json.Unmarshal(text, &message)
	}
	return message, err
}
