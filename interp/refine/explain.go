package refine

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"misfold/compiler/ir"
	"misfold/interp"
)

// Explain lays a witness out: what is wrong, the input, each value on both sides, and what differs.
// The interpreter cannot print IR, so the caller says how.
func Explain(source, target Side, w *Witness, formatInstr func(*ir.Value) string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "ERROR: %s\n", w.Mismatch.Kind)
	if w.NeedsUndef {
		text.WriteString("NOTE: this needs a literal undef\n")
	}
	text.WriteString("\nExample:\n")
	for i, arg := range w.Input.Args {
		name := "..."
		if i < len(source.Func.Params) {
			name = "%" + cmp.Or(source.Func.Params[i].Name, strconv.Itoa(i))
		}
		fmt.Fprintf(&text, "  %s = %s\n", name, arg)
	}
	for _, part := range w.Input.Surroundings() {
		fmt.Fprintf(&text, "  %s\n", part)
	}
	text.WriteString("\nSource:\n")
	first := narrate(&text, source, w.Input, interp.Options{Mode: interp.SourcePath}, formatInstr)
	text.WriteString("\nTarget:\n")
	o := narrate(&text, target, w.Input, interp.Options{Mode: interp.Target, Tape: w.Tape, Unrestrained: !first.Restrained}, formatInstr)
	if o.ChoiceBits > 0 {
		fmt.Fprintf(&text, "  with choices %s\n", w.Tape)
	}
	fmt.Fprintf(&text, "\nDifference: %s\n  Source: %s\n  Target: %s\n", w.Mismatch.Where, w.Mismatch.Expected, w.Mismatch.Actual)
	return text.String()
}

// A long run shows its start and its end.
const shownSteps = 30

func narrate(text *strings.Builder, side Side, in interp.Input, options interp.Options, formatInstr func(*ir.Value) string) *interp.Outcome {
	type step struct {
		v     *ir.Value
		value interp.Value
		depth int
	}
	var steps []step
	options.Hook = func(s interp.Step) {
		if !s.Instr.Op.IsTerminator() || len(s.Value.Words) > 0 || len(s.Instr.Blocks) != 1 {
			steps = append(steps, step{s.Instr, s.Value.Clone(), s.Depth})
		}
	}
	o := side.run(in, options)
	for i, s := range steps {
		if i < shownSteps || i >= len(steps)-shownSteps {
			fmt.Fprintln(text, StepLine(s.depth+1, formatInstr(s.v), o.Format(s.value), len(s.value.Words) > 0))
		} else if i == shownSteps {
			fmt.Fprintf(text, "  ... %d more steps ...\n", len(steps)-2*shownSteps)
		}
	}
	if !o.Ending.IsDefined() {
		text.WriteString(ExplainStop(o, formatInstr, "  "))
	}
	return o
}

// StepLine shows an executed instruction, and its value if it has one.
func StepLine(depth int, instr, value string, hasValue bool) string {
	const deepest = 16
	line, _, _ := strings.Cut(strings.TrimSpace(instr), "\n")
	if line = strings.Repeat("  ", min(depth, deepest)) + line; hasValue {
		return fmt.Sprintf("%-56s ; %s", line, value)
	}
	return line
}

// ExplainStop says why a run stopped early: the reason, the instruction with its operands, and the calls that led there.
func ExplainStop(o *interp.Outcome, formatInstr func(*ir.Value) string, indent string) string {
	const shownCalls = 12
	lines := []string{o.Ending.String() + ": " + o.Reason}
	if o.Reason == o.Ending.String() {
		lines[0] = o.Reason
	}
	if o.Detail != "" {
		lines = append(lines, "  "+o.Detail)
	}
	for i, v := range o.Stack[:min(len(o.Stack), shownCalls)] {
		place := "@" + v.Block.Func.Name
		if v.Pos.Line > 0 {
			place += fmt.Sprintf(", line %d", v.Pos.Line)
		}
		role := "called from"
		if i == 0 {
			role = "in"
		}
		lines = append(lines, fmt.Sprintf("  %s %s: %s", role, place, StepLine(0, formatInstr(v), "", false)))
		for j := 0; i == 0 && j < len(o.Operands); j++ {
			if arg := v.Args[j]; !arg.IsConst() {
				lines = append(lines, fmt.Sprintf("    %s = %s", operandName(arg, j), o.Format(o.Operands[j])))
			}
		}
	}
	if len(o.Stack) > shownCalls {
		lines = append(lines, fmt.Sprintf("  and %d more calls", len(o.Stack)-shownCalls))
	}
	return indent + strings.Join(lines, "\n"+indent) + "\n"
}

func operandName(arg *ir.Value, position int) string {
	if arg.Name != "" {
		return "%" + arg.Name
	}
	return fmt.Sprintf("operand %d", position+1)
}
