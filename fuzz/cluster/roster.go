package cluster

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// mostCores bounds a fleet, far beyond what one coordinator can feed.
const mostCores = 1 << 13

// roster is the workers that have called lately. It only sizes the queue: JetStream knows who has which job.
type roster struct {
	members map[string]member
	cores   int
	log     func(string)
}

type member struct {
	cores int
	heard time.Time
}

func (r *roster) hear(h hello) {
	switch m, known := r.members[h.Worker]; {
	case h.Refusal != "":
		r.log(fmt.Sprintf("worker %.100s is refused: %.500s", h.Worker, h.Refusal))
	case known:
		r.members[h.Worker] = member{m.cores, time.Now()}
	case h.Cores > 0 && h.Cores <= mostCores-r.cores && len(h.Worker) <= longestName:
		r.members[h.Worker], r.cores = member{h.Cores, time.Now()}, r.cores+h.Cores
		r.log(fmt.Sprintf("worker %s joins with -j %d", h.Worker, h.Cores))
	}
}

func (r *roster) dropSilent() {
	for _, name := range slices.Sorted(maps.Keys(r.members)) {
		if m := r.members[name]; time.Since(m.heard) > patience {
			r.cores -= m.cores
			delete(r.members, name)
			r.log(fmt.Sprintf("worker %s is gone; its jobs go to others", name))
		}
	}
}
