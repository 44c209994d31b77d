package steps

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func variations() []grammar.Variation {
	negative := func(phrase, help string, change func(*probe.Request, []grammar.Arg)) grammar.Variation {
		return grammar.Variation{Term: grammar.Term{Phrase: phrase, Help: help}, Build: func(args []grammar.Arg) (func(*probe.Request), error) {
			return func(r *probe.Request) { change(r, args) }, nil
		}}
	}
	onHTTP := func(v grammar.Variation) grammar.Variation {
		v.Needs = []scenario.Fact{judge.OnHTTP}
		return v
	}
	return []grammar.Variation{
		{Term: grammar.Term{Phrase: "with the params {json}", Help: `Most other variations make a negative probe, whose reply the built-in rules leave alone.`}, Legal: true, Build: withParams},
		{Term: grammar.Term{Phrase: "with params {json}", Help: "The same."}, Legal: true, Build: withParams},
		{Term: grammar.Term{Phrase: "with the invalid params {json}", Help: "The same, as a negative probe."}, Build: withParams},
		{
			Term:  grammar.Term{Phrase: "declaring {json}", Help: "Those capabilities in place of the connection's, from 2026-07-28. The request stays an ordinary one."},
			Legal: true, Build: func(args []grammar.Arg) (func(*probe.Request), error) {
				capabilities, err := objectOf(args[0].JSON)
				return func(r *probe.Request) { r.Capabilities = capabilities }, err
			},
		},
		negative("without params", "Not even _meta.", func(r *probe.Request, _ []grammar.Arg) { r.Omit = append(slices.Clip(r.Omit), "params") }),
		negative("without {string} in _meta", "Leaves out a key that 2026-07-28 has in every request.", func(r *probe.Request, args []grammar.Arg) {
			r.Omit = append(slices.Clip(r.Omit), args[0].Text)
		}),
		negative("in version {string}", "Names that version in _meta and in the header, from 2026-07-28.", func(r *probe.Request, args []grammar.Arg) {
			r.Version = protocol.Revision(args[0].Text)
		}),
		{Term: grammar.Term{Phrase: "with the id {json}", Help: "A string or a number."}, Build: func(args []grammar.Arg) (func(*probe.Request), error) {
			var id protocol.ID
			err := id.UnmarshalJSON(args[0].JSON)
			return func(r *probe.Request) { r.ID = id }, err
		}},
		onHTTP(negative("with the header {string}", `Sets or replaces it, as in "Origin: http://example.com".`, func(r *probe.Request, args []grammar.Arg) {
			name, value, _ := strings.Cut(args[0].Text, ":")
			r.SetHeader(name, strings.TrimSpace(value))
		})),
		onHTTP(negative("without the header {string}", "Leaves it out.", func(r *probe.Request, args []grammar.Arg) { r.SetHeader(args[0].Text) })),
		onHTTP(negative("with lower-case header names", "Writes the names of the MCP headers so.", func(r *probe.Request, _ []grammar.Arg) { r.LowerCase = true })),
	}
}

func withParams(args []grammar.Arg) (func(*probe.Request), error) {
	params, err := objectOf(args[0].JSON)
	return func(r *probe.Request) { r.Params = maps.Clone(params) }, err
}
