package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Every command makes short-lived garbage fast while it keeps little. With Go's defaults, collections
// would take a third of the CPU; with a larger heap, page faults would take a quarter.
const (
	leastHeadroom = 64 << 20 // how far the heap grows between collections
	shortRun      = 6 << 20  // a command that allocates less ends before the first collection
	minimumHeap   = 4 << 20  // Go's least goal for the heap, which grows in proportion to GOGC
)

// collectSeldom trades some memory for time, unless the user has set GOGC.
func collectSeldom(command string) {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(100 * (leastHeadroom + shortRun) / minimumHeap)
	// Huge pages are dear to get, and one compilation seldom uses its memory twice.
	if command != "opt" && command != "compile" {
		// The first collection frees this untouched block, and from then on the heap lives in it.
		preferHugePages(make([]byte, leastHeadroom))
	}
	afterCollection(keepHeadroom)
}

// keepHeadroom lets the heap double, or grow by leastHeadroom if that is more.
func keepHeadroom() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(100, 100*leastHeadroom/max(int(live[0].Value.Uint64()), minimumHeap)))
	afterCollection(keepHeadroom)
}

func afterCollection(call func()) {
	runtime.AddCleanup(new(*byte), func(call func()) { call() }, call)
}
