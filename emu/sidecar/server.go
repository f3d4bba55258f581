package sidecar

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"misfold/emu"
	"misfold/emu/internal/child"
)

// The sidecar greets, and then answers each request with one reply. A request is the index of a machine
// whose script is to be played, and whether to keep its engine. A reply is an emu.End or failure, then text.
const (
	serveFlag = "--serve"
	revision  = 1 // of the messages and of scripts

	requestSize             = 2
	keepEngine, freshEngine = 0, 1

	longestReply = 1024
	failure      = 0xff
)

// greeting holds all that the two ends must agree on.
func greeting() string {
	text := fmt.Sprint(revision, emu.Regions(), emu.MemorySize, emu.ResumeAddress)
	for _, m := range emu.Machines() {
		text += " " + m.Name
	}
	return text
}

// Engine is a CPU for one machine.
type Engine interface {
	// Resume runs from emu.ResumeAddress to emu.PauseAddress.
	Resume() emu.Stop
	Close()
}

// Opener makes an engine that maps emu.Regions from the given memory.
type Opener func(*emu.Machine, emu.Memory) (Engine, error)

// Serve is the sidecar's main function. It returns when its parent hangs up.
func Serve(args []string, open Opener) error {
	if len(args) != 1 || args[0] != serveFlag {
		return errors.New("this program runs machine code for misfold, which starts it when needed")
	}
	requests, replies := child.PipeOf(os.NewFile(child.RequestFD, "requests")), child.PipeOf(os.NewFile(child.ReplyFD, "replies"))
	s := server{open: open, memories: child.Inherited(), machines: emu.Machines()}
	s.engines = make([]Engine, len(s.machines))
	reply, request := []byte(greeting()), make([]byte, requestSize)
	for {
		if err := replies.Send(reply[:min(len(reply), longestReply)]); err != nil {
			return err
		}
		if n, err := requests.Receive(request); n != requestSize {
			return err
		}
		runtime.Gosched() // or the scheduler would count the wait as work, and step in
		stop, err := s.play(int(request[0]), request[1] == freshEngine)
		if err != nil {
			stop = emu.Stop{End: failure, Detail: err.Error()}
		}
		reply = append(append(reply[:0], byte(stop.End)), stop.Detail...)
	}
}

type server struct {
	open     Opener
	memories *child.Memories
	machines []*emu.Machine
	engines  []Engine
}

func (s *server) play(index int, fresh bool) (emu.Stop, error) {
	memory, err := s.memories.Memory(s.machines[index])
	if err != nil {
		return emu.Stop{}, err
	}
	if fresh {
		s.drop(index)
	}
	if s.engines[index] == nil {
		if s.engines[index], err = s.open(s.machines[index], memory); err != nil {
			return emu.Stop{}, err
		}
	}
	stop := memory.Play(s.engines[index].Resume)
	if stop.End != emu.Paused {
		// An exception leaves state behind, and a wild jump may have translated what is not yet code.
		s.drop(index)
	}
	return stop, nil
}

func (s *server) drop(index int) {
	if s.engines[index] != nil {
		s.engines[index].Close()
		s.engines[index] = nil
	}
}
