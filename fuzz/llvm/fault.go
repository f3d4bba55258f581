package llvm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"misfold/fuzz/oracle"
	"misfold/fuzz/process"
)

var (
	rejectsInput = pattern(`<stdin>:\d+:\d+: error: .*|input module is broken`)
	brokenOutput = pattern(`Broken (module|function) found`)
	fatalMessage = pattern(`LLVM ERROR: .*|Assertion .* failed|.*\nUNREACHABLE executed|ERROR: \w+Sanitizer: [\w-]+`)
	plainError   = pattern(`error: .*`)
	// LLVM also stops with a fatal error when it is asked for what the target or the options cannot do.
	onPurpose = pattern(`(?i)unsupported|not (yet )?(supported|implemented)|unimplemented|only supported|` +
		`n't support|not support|requires|disabled|cannot select: intrinsic|musttail|did not reach a fixpoint|` +
		`without [\w.-]+ (support|enabled)|invalid register|calling conv`)
	runningPass = pattern(`Running pass ['"]([^'"<]+)|Running pass: (\S+)`)
	runningOn   = pattern(`Running pass .* on function ['"]@?([^'"]+)`)
	stackFrame  = pattern(`(?m)^ *#?\d+ +(\S+) +0x([0-9a-f]+)(?: ([^(+\n]+))?`)
	particulars = pattern(`0x[0-9a-f]+|[%@][\w.$]+|\bt?\d+\b|'[^']*'`)
)

// failure says what a run that did not succeed means: an *oracle.Fault or an *oracle.Refusal.
func (t *tool) failure(run *process.Result) error {
	log := string(run.Stderr)
	fault := &oracle.Fault{Kind: oracle.Crash, Stage: lastPass(log)}
	if match := runningOn().FindStringSubmatch(log); match != nil {
		fault.Function = match[1]
	}
	message := fatalMessage().FindString(log)
	switch {
	case run.End == process.OutOfTime:
		fault.Kind, fault.Message = oracle.Hang, fmt.Sprintf("%s does not finish in %v", t.role, t.limits.Time)
	case run.End == process.OutOfMemory:
		fault.Kind, fault.Message = oracle.Hang, fmt.Sprintf("%s does not finish in %d MB of memory", t.role, t.limits.Memory>>20)
	case run.End == process.Signalled && !selfInflicted(run):
		return &oracle.Refusal{Reason: fmt.Sprintf("%s was stopped from outside (%v)", t.role, run.Signal)}
	case rejectsInput().MatchString(log):
		return t.refusal("rejects the IR", firstLine(log))
	case brokenOutput().MatchString(log):
		fault.Kind, fault.Message = oracle.InvalidIR, firstLine(log)
		fault.Signature = generalise(fault.Message)
	case onPurpose().MatchString(message):
		return t.refusal("cannot do this", message)
	case message != "":
		fault.Message = strings.ReplaceAll(message, "\n", ": ")
		fault.Signature = generalise(fault.Message)
	case run.End == process.Exited && !strings.Contains(log, "Stack dump"):
		return t.refusal("stops with an error", firstLine(plainError().FindString(log)+"\n"+log))
	default:
		fault.Signature = topFrames(log)
		fault.Message = strings.TrimSpace(fmt.Sprintf("%s dies (%v) %s", t.role, run.Signal, fault.Signature))
	}
	return fault
}

// selfInflicted tells a crash from a kill by the user or the kernel.
func selfInflicted(run *process.Result) bool {
	return !slices.Contains(process.StopSignals, run.Signal)
}

func (t *tool) refusal(what, detail string) error {
	return &oracle.Refusal{Reason: t.role + " " + what, Detail: detail}
}

func firstLine(log string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(log), "\n")
	return line
}

func lastPass(log string) string {
	matches := runningPass().FindAllStringSubmatch(log, -1)
	for _, match := range slices.Backward(matches) {
		if stage := stageOf(match[1] + match[2]); stage != "VerifierPass" && stage != "verify" {
			return stage
		}
	}
	return ""
}

// generalise leaves of a message what stays the same while its program shrinks.
func generalise(message string) string {
	if before, node, selects := strings.Cut(message, "Cannot select: "); selects {
		_, operation, _ := strings.Cut(node, "= ")
		operation, _, _ = strings.Cut(operation, " ")
		operation, _, _ = strings.Cut(operation, "<")
		message = before + "Cannot select " + operation
	}
	return fmt.Sprintf("%.120s", particulars().ReplaceAllString(message, "_"))
}

// topFrames names the frames under the signal handler. Of one with no symbol, only the place in its page is stable.
func topFrames(log string) string {
	const wanted, deepest, pageSize, largestLibrary = 3, 24, 1 << 12, 1 << 32
	frames := stackFrame().FindAllStringSubmatch(log, deepest)
	inLibc := func(frame []string) bool { return strings.HasPrefix(frame[1], "libc.") }
	frames = frames[slices.IndexFunc(frames, inLibc)+1:]
	for len(frames) > 0 && inLibc(frames[0]) {
		frames = frames[1:]
	}
	var names []string
	firstIn := map[string]uint64{}
	for _, frame := range frames[:min(len(frames), wanted)] {
		library, name := frame[1], strings.TrimSpace(frame[3])
		address, _ := strconv.ParseUint(frame[2], 16, 64)
		first := cmp.Or(firstIn[library], address)
		if firstIn[library] = first; max(address, first)-min(address, first) > largestLibrary {
			break // the stack is damaged, and this is no return address
		}
		names = append(names, cmp.Or(name, fmt.Sprintf("?%03x", address%pageSize)))
	}
	if names == nil {
		return ""
	}
	return "in " + strings.Join(names, " < ")
}
