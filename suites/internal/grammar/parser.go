package grammar

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// parser reads the text of one step from left to right.
type parser struct {
	*Language
	written   *scenario.Written
	variables jsonmatch.Variables
	rest      string
	// has are the aspects of what the predicate being read is about.
	has Aspect
	// mistake is set for text that fits a phrase, and is wrong all the same.
	mistake error
	// misplaced is about the table or the doc string. It counts only if the text is a step.
	misplaced error
	miss      scenario.UndefinedError
}

// newParser reads text, which is the end of the step. A doc string stands for the colon that it follows.
func (l *Language) newParser(w *scenario.Written, text string) *parser {
	p := &parser{Language: l, written: w, variables: w.Variables, rest: text}
	start, hasColon := strings.CutSuffix(text, ":")
	switch {
	case (w.Table != nil || w.DocString != "") && !hasColon:
		p.misplaced = scenario.ErrBlock
	case w.Table != nil:
		p.misplaced, p.rest = errors.New("the step takes a doc string, and no table"), start+" {}"
	case w.DocString != "":
		p.rest = start + " " + strings.TrimSpace(w.DocString)
	case wordAndColon.MatchString(text):
		p.misplaced, p.rest = scenario.ErrBlock, start+" {}"
	}
	return p
}

// wordAndColon tells a step that wants a doc string from one that sends a text which ends in a colon.
var wordAndColon = regexp.MustCompile(`\pL:$`)

func (p *parser) accept(literal string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, literal)
	return ok
}

func (p *parser) refuse(err error) { p.mistake = cmp.Or(p.mistake, err) }

// finish returns what is wrong with the step. read says whether its parts could be read.
func (p *parser) finish(read bool) error {
	switch {
	case read && p.rest == "":
		return cmp.Or(p.misplaced, p.mistake)
	case p.mistake != nil:
		return p.mistake
	}
	return p.miss
}

var placeholder = regexp.MustCompile(`\{[a-z]+\}`)

// table holds terms of one kind, those with the most literal text first.
type table[T interface{ term() Term }] []row[T]

type row[T any] struct {
	value                  T
	literals, placeholders []string
}

func newTable[T interface{ term() Term }](terms []T) (t table[T]) {
	for _, term := range terms {
		t = append(t, row[T]{term, placeholder.Split(term.term().Phrase, -1), placeholder.FindAllString(term.term().Phrase, -1)})
	}
	slices.SortStableFunc(t, func(a, b row[T]) int { return len(strings.Join(b.literals, "")) - len(strings.Join(a.literals, "")) })
	return t
}

// read takes the first term that the text goes on with.
func (t table[T]) read(p *parser) (_ T, _ []Arg, ok bool) {
	start := p.rest
	for _, row := range t {
		if args, ok := p.phrase(row.literals, row.placeholders); ok {
			p.written.Include(row.value.term().Phrase, row.value.term().Traits)
			return row.value, args, true
		}
		if p.rest = start; p.mistake != nil {
			break
		}
	}
	return *new(T), nil, false
}

// expect is read for a term that has to come. If none does, it notes the nearest.
func (t table[T]) expect(p *parser) (T, []Arg, bool) {
	term, args, ok := t.read(p)
	if !ok && (p.miss.Nearest == "" || len(p.rest) < len(p.miss.Rest)) {
		var phrases []string
		for _, row := range t {
			phrases = append(phrases, row.value.term().Phrase)
		}
		p.miss.Rest, p.miss.Nearest = p.rest, cmp.Or(scenario.NearestWhole(p.rest, phrases), scenario.NearestStart(p.rest, phrases))
	}
	return term, args, ok
}

func (p *parser) phrase(literals, placeholders []string) (args []Arg, ok bool) {
	for i, name := range placeholders {
		if !p.accept(literals[i]) {
			return nil, false
		}
		start, arg := p.rest, Arg{}
		if !p.argument(name, &arg) {
			return nil, false
		}
		arg.Written = start[:len(start)-len(p.rest)]
		args = append(args, arg)
	}
	return args, p.accept(literals[len(placeholders)]) && (p.rest == "" || strings.ContainsAny(p.rest[:1], " ,:"))
}
