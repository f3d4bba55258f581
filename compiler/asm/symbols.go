package asm

import (
	"iter"
	"strings"
)

// symbols is one namespace. Its zero value is empty.
type symbols[T any] struct {
	entries         []symbol[T] // in order of first mention
	named, numbered map[string]int32
}

type symbol[T any] struct {
	first   token
	defined bool
	value   T
}

// mention finds or adds the symbol for a name. The pointer holds until the next mention.
func (s *symbols[T]) mention(name token) (entry *symbol[T], isNew bool) {
	index, key := &s.named, name.text
	if name.numbered {
		index, key = &s.numbered, strings.TrimLeft(key, "0")
	}
	i, found := (*index)[key]
	if !found {
		if *index == nil {
			*index = map[string]int32{}
		}
		i = int32(len(s.entries))
		(*index)[key] = i
		s.entries = append(s.entries, symbol[T]{first: name})
	}
	return &s.entries[i], !found
}

// undefined visits the symbols that were only used.
func (s *symbols[T]) undefined() iter.Seq[*symbol[T]] {
	return func(yield func(*symbol[T]) bool) {
		for i := range s.entries {
			if !s.entries[i].defined && !yield(&s.entries[i]) {
				return
			}
		}
	}
}

// reset empties s. It keeps small tables, but not large ones, which would be slow to clear again and again.
func (s *symbols[T]) reset() {
	if len(s.entries) > 1024 {
		s.named, s.numbered = nil, nil
	}
	clear(s.named)
	clear(s.numbered)
	s.entries = s.entries[:0]
}

func (s *symbol[T]) define(l *lexer, sigil string, name token) {
	if s.defined {
		l.failAt(name.pos, "%s%s is defined twice", sigil, name.text)
	}
	s.defined = true
}

func (s *symbols[T]) requireDefined(l *lexer, what string) {
	for entry := range s.undefined() {
		l.failAt(entry.first.pos, "use of undefined %s%s", what, entry.first.text)
	}
}
