package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// postponeCollection lets the heap grow to 128 MB before the first garbage collection, since most
// compilations end sooner. After that the collector is as it was. GOGC, if set, has the last word.
func postponeCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const percentOfFourMegabytes = 3200
	usual := debug.SetGCPercent(percentOfFourMegabytes)
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
