// Package headers judges the HTTP headers that mirror a request's body.
package headers

import (
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Topic returns the terms.
func Topic() grammar.Topic {
	onHTTP := []scenario.Fact{judge.OnHTTP}
	return grammar.Topic{
		Requests: []grammar.Request{{
			Term: grammar.Term{
				Phrase: "a request for one tool, one prompt and one resource", Help: "Calls, gets and reads one of each that there is, side by side.",
				Traits: scenario.Traits{Phase: scenario.Working},
			},
			Send: useOneOfEach,
		}},
		Variations: []grammar.Variation{{
			Term:  grammar.Term{Phrase: "with the header {string} in base64", Help: "Encodes Mcp-Name or an Mcp-Param header, whether or not its value needs that.", Traits: scenario.Traits{Needs: onHTTP}},
			Build: inBase64,
		}},
		Subjects: []grammar.Subject{{
			Term: grammar.Term{
				Phrase: "mirrored argument",
				Help:   `Each with an x-mcp-header, of the tools that the run may call. ${mirror} has its "param" and "value", its "header", the header's "text", and an "other" text.`,
				Traits: scenario.Traits{Needs: onHTTP},
			},
			Has: grammar.JSON, Variable: "mirror", Select: selectMirrored,
		}},
		Predicates: []grammar.Predicate{{
			Term: grammar.Term{
				Phrase: `shares a wrong refusal with a mismatched "Mcp-Method"`,
				Help:   "It has the status and the error code that such a request gets from this server, and those are not 400 and -32020.",
				Traits: scenario.Traits{Needs: []scenario.Fact{judge.Replies}},
			},
			Looks: grammar.HTTP, Build: sharesWrongRefusal,
		}},
	}
}
