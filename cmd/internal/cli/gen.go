package cli

import (
	"fmt"

	"misfold/compiler/asm"
	"misfold/fuzz/gen"
)

type genCommand struct {
	Seed uint64 `placeholder:"N" help:"The same seed always gives the same program."`
}

func (*genCommand) Help() string {
	return `Comments at the top give the inputs on which the program is well defined.

Example:

	misfold gen --seed 7 | misfold opt -O2 -S`
}

func (c *genCommand) Run() error {
	program := gen.Generate(gen.Seeded(c.Seed), gen.Config{})
	var text []byte
	for _, input := range program.Inputs {
		text = fmt.Appendf(text, "; input: %v\n", input)
	}
	return writeOutput("-", append(text, asm.Print(program.Module)...))
}
