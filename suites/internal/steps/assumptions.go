package steps

import (
	"errors"
	"strings"

	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

var quantifierWords = map[string]grammar.Quantifier{"the": grammar.Every, "each": grammar.Every, "every": grammar.Every, "no": grammar.No, "some": grammar.Some}

// assumptions make a precondition of any sentence.
func assumptions(language *grammar.Language) []step {
	return []step{{
		Phrase: "{sentence}, or else skip with {string}", Kind: scenario.Precondition,
		Help: `Where a sentence with a subject and a predicate, such as "the reply has the status 2xx", would fail, skips the scenario for that reason.`,
		Bind: func(w *written) (action, error) {
			word, sentence, _ := strings.Cut(w.Args[0], " ")
			quantifier, known := quantifierWords[word]
			if !known {
				return nil, scenario.ErrUndefined
			}
			reason := scenario.ExcusedError(w.Arg(1))
			check, err := language.Then(w, quantifier, sentence)
			return func(c *judge.Case) error {
				judged := c.Places
				c.Places = judge.Places{} // what a precondition looks at is not judged
				err := check(c)
				if c.Places = judged; errors.As(err, new(scenario.BrokenError)) {
					return reason
				}
				return err
			}, err
		},
	}}
}
