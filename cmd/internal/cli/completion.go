package cli

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Each shell's script only passes the words on to `misfold completion SHELL -- WORD...`, and offers files when that prints nothing.
//
//go:embed completion.bash completion.zsh completion.fish
var completionScripts embed.FS

type completionCommand struct {
	Shell string   `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
	Words []string `arg:"" optional:"" help:"Print what could complete the last of these words, in place of the script."`
}

func (*completionCommand) Help() string {
	return `It completes commands, flags, passes, targets and plants, for both misfold and reduce. Add the line for your shell to its start-up file.

Examples:

	source <(misfold completion bash)
	source <(misfold completion zsh)
	source (misfold completion fish | psub)
	misfold completion bash > misfold.bash`
}

func (c *completionCommand) Run() error {
	if len(c.Words) == 0 {
		script, _ := completionScripts.ReadFile("completion." + c.Shell)
		return writeOutput("-", script)
	}
	for _, word := range completions(c.Words) {
		fmt.Println(word)
	}
	return nil
}

// completions gives the words that could stand in place of the last of a command line's arguments.
func completions(args []string) (words []string) {
	parser := misfoldParser(args[:len(args)-1])
	partial := args[len(args)-1]
	node := parser.Model.Node
	if len(args) > 1 && len(node.Children) == 1 {
		node = node.Children[0]
	}
	kept := partial[:strings.LastIndexAny(partial, "=,")+1]
	for _, word := range candidates(node, withDoubleDashes(parser.Model.Node, args)) {
		if strings.HasPrefix(kept+word, partial) {
			words = append(words, kept+word)
		}
	}
	return words
}

func candidates(node *kong.Node, args []string) (words []string) {
	before, partial := args[:len(args)-1], args[len(args)-1]
	spelling, _, hasValue := strings.Cut(partial, "=")
	if !hasValue && len(before) > 0 {
		spelling = before[len(before)-1]
	}
	flags := slices.Concat(node.AllFlags(true)...)
	for _, flag := range flags {
		if !flag.IsBool() && (spelling == "--"+flag.Name || spelling == "-"+string(flag.Short)) {
			return valuesOf(flag.Value)
		}
	}
	switch {
	case strings.HasPrefix(partial, "-"):
		for _, flag := range flags {
			words = append(words, "--"+flag.Name)
		}
	case len(node.Positional) > 0:
		return valuesOf(node.Positional[0])
	default:
		for _, child := range node.Children {
			if !child.Hidden {
				words = append(words, child.Name)
			}
		}
	}
	return words
}

func valuesOf(value *kong.Value) (words []string) {
	if value.Enum != "" {
		return value.EnumSlice()
	}
	lists := map[string]string{"passes": "passes", "target": "targets", "targets": "targets", "plant": "plants"}
	for _, item := range listOf(lists[value.Name]) {
		words = append(words, item.Name)
	}
	return words
}
