package rules

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Mutants are variants of the rule that each ask for a little less: a guard is gone or is looser, or a flag is gone.
// Each is a plant, named after the rule with a number, as in `mul-power-of-two/2`. Not every mutant is wrong:
// some guards only keep a rule from making code slower, or from undoing another.
func (r *Rule) Mutants() []*Rule {
	r.mutating.Do(func() {
		for i, text := range weakened(r.Text) {
			r.mutants = append(r.mutants, &Rule{Name: r.Name, Plant: r.Name + "/" + strconv.Itoa(i+1), Text: text, Index: r.Index})
		}
	})
	return r.mutants
}

// MutantNamed gives nil if no rule has such a mutant.
func MutantNamed(name string) *Rule {
	for _, r := range All() {
		if mutant := r.mutantNamed(name); mutant != nil {
			return mutant
		}
	}
	return nil
}

func (r *Rule) mutantNamed(name string) *Rule {
	if own, _, numbered := strings.Cut(name, "/"); !numbered || own != r.Name {
		return nil
	}
	if i := slices.IndexFunc(r.Mutants(), func(mutant *Rule) bool { return mutant.Plant == name }); i >= 0 {
		return r.Mutants()[i]
	}
	return nil
}

func weakened(text string) (texts []string) {
	sides, list, _ := strings.Cut(text, " if ")
	guards := splitGuards(list)
	replacing := func(i int, with ...string) string {
		return strings.TrimSuffix(sides+" if "+strings.Join(slices.Concat(guards[:i], with, guards[i+1:]), ", "), " if ")
	}
	for i := range guards {
		texts = append(texts, replacing(i))
	}
	for i, g := range guards {
		for _, l := range loosenings() {
			if l.guard.MatchString(g) {
				texts = append(texts, replacing(i, l.guard.ReplaceAllString(g, l.looser)))
			}
		}
	}
	arrow := strings.Index(text, "=>")
	for _, at := range flagPattern().FindAllStringIndex(sides, -1) {
		if carriedOver := at[0] > arrow && text[at[1]-1] == '?'; !carriedOver {
			texts = append(texts, text[:at[0]]+text[at[1]:])
		}
	}
	return texts
}

// splitGuards cuts at the commas outside parentheses.
func splitGuards(list string) (guards []string) {
	open := false
	for part := range strings.SplitSeq(list, ", ") {
		if open {
			guards[len(guards)-1] += ", " + part
		} else if part != "" {
			guards = append(guards, part)
		}
		open = part != "" && strings.Count(guards[len(guards)-1], "(") > strings.Count(guards[len(guards)-1], ")")
	}
	return guards
}

var flagPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\.(nuw|nsw|exact|disjoint|nneg|samesign|nnan|ninf|nsz|fast)\??`)
})

type loosening struct {
	guard  *regexp.Regexp
	looser string
}

// loosenings are the slips that people make: a bound is off by one, or a class takes in its neighbour.
var loosenings = sync.OnceValue(func() (all []loosening) {
	for _, row := range [][2]string{
		{`^(.*) ([<>])([us]) (.*)$`, `$1 $2=$3 $4`},
		{`^(.*) <=([us]) (.*)$`, `$1 <=$2 ($3) + 1`},
		{`^(.*) >=([us]) (.*)$`, `$1 >=$2 ($3) - 1`},
		{`^(.*) == (.*)$`, `$1 <=u $2`},
		{`^(.*) == (.*)$`, `$1 >=u $2`},
		{`^powerOfTwo\((.*)\)$`, `ctpop($1) <=u 1`},
		{`^powerOfTwo\((.*)\)$`, `ctpop($1) - 1 <=u 1`},
		{`^lowMask\((.*)\)$`, `lowMask(($1) | 1)`},
		{`^(?:equality|unsigned)(\(.*)$`, `!signed$1`},
		{`^(?:equality|signed)(\(.*)$`, `!unsigned$1`},
		{`^fitsUnsigned\((\w+), `, `fitsUnsigned($1 >>u 1, `},
		{`^fitsSigned\((\w+), `, `fitsSigned($1 >>s 1, `},
		{`^zeroBits\((\w+), (.*)\)$`, `zeroBits($1, ($2) & (($2) - 1))`},
		{`^spareSignBits\((\w+), (.*)\)$`, `spareSignBits($1, ($2) - 1)`},
	} {
		all = append(all, loosening{regexp.MustCompile(row[0]), row[1]})
	}
	return all
})
