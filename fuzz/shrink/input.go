package shrink

import (
	"context"
	"slices"

	"misfold/compiler/ir"
	"misfold/interp"
	"misfold/reduce"
)

// adopt makes an input the witness, and marks each argument with its place there, from 1.
func (j *failureJudge) adopt(witness interp.Input) []reduce.Arg {
	j.witness = witness
	args := make([]reduce.Arg, len(witness.Args))
	for i, value := range witness.Args {
		args[i] = reduce.Arg{Const: value.Constant(), Origin: i + 1}
	}
	return args
}

// inputFor is the witness, with the arguments of a candidate. A new pointer gets a new buffer.
func (j *failureJudge) inputFor(entry *ir.Func, args []reduce.Arg) interp.Input {
	const bufferSize = 256
	input := j.witness
	input.Args = make([]interp.Value, len(entry.Params))
	for i, p := range entry.Params {
		input.Args[i] = interp.Zero(p.Type)
		switch arg := args[i]; {
		case arg.Const != nil:
			if value, ok := interp.FromConstant(arg.Const); ok && value.Type == p.Type {
				input.Args[i] = value
			}
		case arg.Origin > 0 && j.witness.Args[arg.Origin-1].Type == p.Type:
			input.Args[i] = j.witness.Args[arg.Origin-1]
		case p.Type.IsPtr() && len(input.Buffers) < interp.MaxBuffers:
			input.Buffers = append(slices.Clip(input.Buffers), interp.Buffer{Size: bufferSize, Data: []byte{1, 2, 3}})
			input.Args[i] = interp.Pointer(p.Type, len(input.Buffers), 0)
		}
	}
	return withoutUnusedBuffers(input, entry.Module)
}

func withoutUnusedBuffers(input interp.Input, m *ir.Module) interp.Input {
	all := input.Buffers
	input = input.Clone()
	input.Buffers = nil
	numbers := make([]int, 1+len(all)) // the new number for each old one
	var keep func(old int) int
	keep = func(old int) int {
		if old > 0 && numbers[old] == 0 {
			input.Buffers = append(input.Buffers, all[old-1])
			numbers[old] = len(input.Buffers)
			link := keep(all[old-1].Link)
			input.Buffers[numbers[old]-1].Link = link
		}
		return numbers[old]
	}
	for _, arg := range input.Args {
		for i := range arg.Words {
			arg.Words[i].Object = uint32(keep(int(arg.Words[i].Object)))
		}
	}
	for i, buffer := range all {
		if buffer.Overrides && m.Lookup(buffer.Global) != nil {
			keep(i + 1)
		}
	}
	return input
}

// simplifyInput tries plainer arguments, and plainer conduct of the functions without a body.
func (j *failureJudge) simplifyInput(ctx context.Context, c *reduce.Case) error {
	j.plan.Budget = 0
	for from := 0; from < len(c.Args); {
		var candidates []*reduce.Case
		var places []int
		for i := from; i < len(c.Args); i++ {
			for _, plain := range plainer(c.Args[i].Const) {
				candidate := &reduce.Case{Module: c.Module, Entry: c.Entry, Args: slices.Clone(c.Args)}
				candidate.Args[i].Const = plain
				candidates, places = append(candidates, candidate), append(places, i)
			}
		}
		first, err := j.First(ctx, candidates)
		if err != nil {
			return err
		} else if first < 0 {
			break
		}
		c, from = candidates[first], places[first]+1
	}
	for _, seed := range []uint64{0, j.witness.Seed} {
		if was := j.witness; was.Conduct != 0 || was.Seed != seed {
			j.witness.Conduct, j.witness.Seed = 0, seed
			if first, err := j.First(ctx, []*reduce.Case{c}); first == 0 || err != nil {
				return err
			}
			j.witness = was
		}
	}
	return nil
}

// plainer is the constants that are easier to read than c, the plainest first.
func plainer(c *ir.Value) []*ir.Value {
	if c == nil {
		return nil
	}
	plain := []*ir.Value{ir.Zero(c.Type)}
	if c.Type.Scalar().IsInt() {
		plain = append(plain, ir.ConstInt(c.Type, 1), ir.ConstInt(c.Type, -1), ir.ConstInt(c.Type, 2))
	}
	if i := slices.IndexFunc(plain, func(p *ir.Value) bool { return ir.Same(p, c) }); i >= 0 {
		return plain[:i]
	}
	return plain
}
