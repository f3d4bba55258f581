package oracle

import (
	"runtime"
	"strings"
)

// OwnBug starts the reason for a program on which misfold itself panicked.
const OwnBug = "a bug in misfold"

// PanicSite names the first functions of the given packages under the latest panic.
// It must be called from a deferred function, while the stack of that panic still stands.
func PanicSite(packages ...string) string {
	const wanted = 2
	var names []string
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	for more := true; more; {
		var frame runtime.Frame
		// A panic may have been caught and raised again on its way up. The deepest is the first.
		if frame, more = frames.Next(); frame.Function == "runtime.gopanic" {
			names = nil
		}
		for _, prefix := range packages {
			if strings.HasPrefix(frame.Function, prefix) && len(names) < wanted {
				names = append(names, frame.Function[strings.LastIndexByte(frame.Function, '/')+1:])
			}
		}
	}
	return "in " + strings.Join(names, " < ")
}
