// Package patterns compares the regular expressions of JSON Schemas by the texts that they match.
package patterns

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// maxWork bounds one search, in steps of one pattern over one character.
const maxWork = 200_000

// Query describes a text. Its patterns are ECMAScript's, and match anywhere in it.
type Query struct {
	Matches, Avoids      []string
	MinLength, MaxLength int
}

// Find returns a shortest text that fits. It is not decided if a pattern looks around or back, or if the search is too large.
func Find(q Query) (text string, found, decided bool) {
	var programs []*syntax.Prog
	for _, source := range slices.Concat(q.Matches, q.Avoids) {
		program := compile(source)
		if program == nil {
			return "", false, false
		}
		programs = append(programs, program)
	}
	start := &state{threads: make([]threads, len(programs))}
	for i, program := range programs {
		start.threads[i] = threads{uint32(program.Start)} //nolint:gosec // an index
	}
	alphabet, seen, work := alphabetOf(programs), map[string]bool{}, 0
	for queue := []*state{start}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if s.length >= q.MinLength && s.length <= q.MaxLength && s.fits(programs, len(q.Matches)) {
			return s.text(), true, true
		}
		if s.length >= q.MaxLength {
			continue
		}
		if work += len(alphabet) * len(programs); work > maxWork {
			return "", false, false
		}
		for _, next := range s.successors(programs, alphabet) {
			if key := fmt.Sprint(min(next.length, max(1, q.MinLength)), next.threads); !seen[key] {
				seen[key], queue = true, append(queue, next)
			}
		}
	}
	return "", false, true
}

// state is where each pattern stands behind a text.
type state struct {
	threads []threads
	before  *state
	last    rune
	length  int
}

func (s *state) text() string {
	var runes []rune
	for ; s.before != nil; s = s.before {
		runes = append(runes, s.last)
	}
	slices.Reverse(runes)
	return string(runes)
}

// position is what the anchors see, short of the end.
func (s *state) position() syntax.EmptyOp {
	if s.length == 0 {
		return syntax.EmptyBeginText
	}
	return 0
}

// fits reports whether the first few programs match the text, and the others do not.
func (s *state) fits(programs []*syntax.Prog, matching int) bool {
	for i, program := range programs {
		if _, matched := s.threads[i].follow(program, s.position()|syntax.EmptyEndText); matched != (i < matching) {
			return false
		}
	}
	return true
}

func (s *state) successors(programs []*syntax.Prog, alphabet []rune) []*state {
	next := make([]*state, len(alphabet))
	for i, r := range alphabet {
		next[i] = &state{make([]threads, len(programs)), s, r, s.length + 1}
	}
	for i, program := range programs {
		waiting, matched := s.threads[i].follow(program, s.position())
		for _, n := range next {
			if !matched {
				n.threads[i] = waiting.read(program, n.last)
			}
		}
	}
	return next
}

// threads are instructions of a program. Nil stands for one that has matched, whatever follows.
type threads []uint32

// follow returns the instructions that wait for a character.
func (t threads) follow(program *syntax.Prog, position syntax.EmptyOp) (waiting threads, matched bool) {
	seen := map[uint32]bool{}
	for queue := slices.Clone(t); len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if seen[at] {
			continue
		}
		seen[at] = true
		switch inst := program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstAlt, syntax.InstAltMatch:
			queue = append(queue, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			queue = append(queue, inst.Out)
		case syntax.InstEmptyWidth:
			if inst.Arg&^uint32(position) == 0 {
				queue = append(queue, inst.Out)
			}
		case syntax.InstFail:
		default:
			waiting = append(waiting, at)
		}
	}
	return waiting, t == nil
}

// read also starts the program anew, since a match may begin anywhere.
func (t threads) read(program *syntax.Prog, r rune) threads {
	next := threads{uint32(program.Start)} //nolint:gosec // an index
	for _, at := range t {
		if program.Inst[at].MatchRune(r) {
			next = append(next, program.Inst[at].Out)
		}
	}
	slices.Sort(next)
	return slices.Compact(next)
}

// alphabetOf returns a character of each set that the programs tell apart, the most readable first.
func alphabetOf(programs []*syntax.Prog) (alphabet []rune) {
	candidates := []rune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ1234567890_-. !")
	var edges []rune
	var classes []syntax.Inst
	known := map[string]bool{}
	for _, program := range programs {
		for _, inst := range program.Inst {
			if key := fmt.Sprint(inst.Rune, inst.Arg); len(inst.Rune) > 0 && !known[key] {
				known[key], classes = true, append(classes, inst)
				for _, r := range inst.Rune {
					edges = append(edges, r-1, r, r+1, unicode.SimpleFold(r), unicode.SimpleFold(unicode.SimpleFold(r)))
				}
			}
		}
	}
	slices.Sort(edges)
	edges = append(slices.Compact(edges), 0xD7FF, 0xE000) // beside the surrogates
	hidden := slices.DeleteFunc(slices.Clone(edges), unicode.IsPrint)
	taken := map[string]bool{}
	for _, r := range slices.Concat(candidates, slices.DeleteFunc(edges, func(r rune) bool { return !unicode.IsPrint(r) }), hidden) {
		in := make([]byte, len(classes))
		for i, class := range classes {
			if class.MatchRune(r) {
				in[i] = 1
			}
		}
		if utf8.ValidRune(r) && !taken[string(in)] {
			taken[string(in)], alphabet = true, append(alphabet, r)
		}
	}
	return alphabet
}
