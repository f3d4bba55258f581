// Package cli is the command line: flags, wiring and exit statuses. Each command has a file.
package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"misfold/fuzz/crew"
)

// exitStatus is an error that ends a command with no further message.
type exitStatus int

const (
	foundFault     exitStatus = 1
	badUsage       exitStatus = 2
	nothingDecided exitStatus = 3
	interrupted    exitStatus = 130 // as a shell reports Ctrl-C
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Misfold runs a command line and returns its exit status.
func Misfold(args []string) int { return MisfoldWith(Fleet{}, args) }

// MisfoldWith is Misfold for the program that has NATS.
func MisfoldWith(fleet Fleet, args []string) int {
	if len(args) > 0 && args[0] == "help" {
		args = append(args[1:], "--help")
	}
	return execute(misfoldParser(args), fleet, args)
}

// Reduce runs the command line of `misfold reduce` as a program of its own.
func Reduce(args []string) int {
	return execute(newParser(&struct {
		reduceCommand
		versionFlags
	}{}, kong.Name("reduce"), kong.Description("Shrinks a failing file of LLVM IR.")), Fleet{}, args)
}

// misfoldParser knows only the command that args start with, if any: reading the flags of all would take a third of the start-up.
func misfoldParser(args []string) *kong.Kong {
	known := commands()
	if i := slices.IndexFunc(known, func(c command) bool { return len(args) > 0 && c.name == args[0] }); i >= 0 {
		known = known[i : i+1]
	} else if slices.Equal(args, []string{"--version"}) {
		known = nil
	}
	options := []kong.Option{kong.Name("misfold"), kong.Description("Hunts miscompiles, in its own compiler or in any opt and llc.")}
	for _, c := range known {
		options = append(options, kong.DynamicCommand(c.name, c.summary, "", c.flags))
	}
	return newParser(&programFlags{}, options...)
}

func newParser[Grammar any](grammar *Grammar, options ...kong.Option) *kong.Kong {
	return kong.Must(grammar, append(options, kong.WithHyphenPrefixedParameters(true),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}))...)
}

func execute(parser *kong.Kong, fleet Fleet, args []string) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	collectSeldom(args[0])
	crew.ServeIfChild()
	endOnInterrupt(func() {})
	command, err := parser.Parse(withDoubleDashes(parser.Model.Node, args))
	if err != nil {
		err = fmt.Errorf("%s: %w (see --help)", parser.Model.Name, err)
	} else {
		err = withAdvice(command.Run(fleet), command.Flags())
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
