// Package cli is the command line: flags, wiring and exit statuses. Each command has a file.
package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/google/renameio/v2"

	"misfold/fuzz/builtin"
)

type commands struct {
	Hunt    huntCommand    `cmd:"" help:"Generate programs, check them, and reduce and store what fails."`
	Check   checkCommand   `cmd:"" help:"Check a compiler on given IR, or replay findings."`
	Reduce  reduceCommand  `cmd:"" help:"Shrink a failing file."`
	Report  reportCommand  `cmd:"" help:"Show the counts and findings in an output folder."`
	Compare compareCommand `cmd:"" help:"Does TGT refine SRC? With one file, @tgt against @src."`
	Run     runCommand     `cmd:"" help:"Interpret @main as lli would, and explain any undefined behaviour."`
	Compile compileCommand `cmd:"" help:"Compile to an ELF object, or to a listing."`
	Opt     optCommand     `cmd:"" help:"Run the built-in optimiser."`
	Gen     genCommand     `cmd:"" help:"Print one generated program."`
	List    listCommand    `cmd:"" help:"List the built-in compiler's passes, rules, targets or plants."`

	Version kong.VersionFlag `help:"Print the version."`
}

// exitStatus is an error that ends a command with no further message.
type exitStatus int

const (
	foundFault     exitStatus = 1
	badUsage       exitStatus = 2
	nothingDecided exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Misfold runs a command line and returns its exit status.
func Misfold(args []string) int {
	return execute(&commands{}, "misfold", "Hunts miscompiles, in its own compiler or in any opt and llc.", args)
}

// Reduce runs the command line of `misfold reduce` as a program of its own.
func Reduce(args []string) int {
	return execute(&reduceCommand{}, "reduce", "Shrinks a failing file of LLVM IR.", args)
}

func execute[Grammar any](grammar *Grammar, name, description string, args []string) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	collectSeldom()
	parser := kong.Must(grammar, kong.Name(name), kong.Description(description), kong.WithHyphenPrefixedParameters(true),
		kong.Vars{"version": "misfold " + builtin.Version()}, kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}))
	command, err := parser.Parse(withDoubleDashes(parser.Model.Node, args))
	if err != nil {
		err = fmt.Errorf("%s: %w (see --help)", parser.Model.Name, err)
	} else {
		err = command.Run()
	}
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, err)
	return int(badUsage)
}

// withDoubleDashes lets long flags be spelled as LLVM's tools spell them: -passes=gvn.
func withDoubleDashes(command *kong.Node, args []string) (respelled []string) {
	isValue := false
	for _, arg := range args {
		wantsValue := false
		for _, child := range command.Children {
			if child.Name == arg {
				command = child
			}
		}
		for _, flag := range command.Flags {
			if name, _, _ := strings.Cut(arg, "="); name == "-"+flag.Name && !isValue {
				arg = "-" + arg
			}
			wantsValue = wantsValue || arg == "--"+flag.Name && !flag.IsBool()
		}
		respelled, isValue = append(respelled, arg), wantsValue && !isValue
	}
	return respelled
}

// writeOutput writes to standard output for "-", and replaces a regular file in one step.
func writeOutput(path string, data []byte) error {
	if path == "-" {
		_, err := os.Stdout.Write(data)
		return err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666) // /dev/null, a pipe or a link must stay what it is
	}
	if err := renameio.WriteFile(path, data, 0o666); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
