package lifecycle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func capabilitySteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: "the reply lists nothing", Help: "It has no tool, prompt, resource, template or task. An error has none.", Kind: scenario.Check, Traits: looksAtReply,
			Bind: scenario.Do(listsNothing),
		},
		{
			Phrase: "each of these messages comes only if its capability is declared:", Kind: scenario.Check, Traits: passive,
			Help: `In the whole run. The table's heading is "method | with | declared by | capability". "with" is empty, or a param's NAME, NAME=TEXT or NAME!=TEXT.`,
			Bind: func(w *written) (action, error) {
				requirements, err := requirementsIn(w.Table)
				return func(c *judge.Case) error { return areRespected(c, requirements) }, err
			},
		},
	}
}

func listsNothing(c *judge.Case) error {
	var t judge.Tally
	for _, reply := range c.Replies {
		if t.See(); reply.Exchange != nil {
			t.JudgeSubject(inventory.Kinds[reply.Exchange.Name()].Capability)
		}
		for _, kind := range inventory.Kinds {
			if count := len(reply.Result().Array(kind.Member)); count > 0 {
				t.Add(nil, flaw.Undeclared.In(kind.Capability), "the capability, or no entries", fmt.Sprintf("%d %s", count, kind.Member))
			}
		}
	}
	return c.Conclude(t, "no reply came")
}

// requirement is a capability that a message of the server depends on.
type requirement struct {
	method string
	// with narrows it to the messages that have a param: NAME, or NAME=TEXT. NAME!=TEXT stands for all the others.
	with       string
	ofClient   bool
	capability string
}

func requirementsIn(table [][]string) (requirements []requirement, _ error) {
	if len(table) < 2 || !slices.Equal(table[0], []string{"method", "with", "declared by", "capability"}) {
		return nil, errors.New(`the step takes a table with the heading "method | with | declared by | capability"`)
	}
	for _, row := range table[1:] {
		if row[2] != "client" && row[2] != "server" {
			return nil, fmt.Errorf(`a capability is declared by "client" or "server", not by %q`, row[2])
		}
		requirements = append(requirements, requirement{method: row[0], with: row[1], ofClient: row[2] == "client", capability: row[3]})
	}
	return requirements, nil
}

func (r requirement) appliesTo(m *traffic.Message) bool {
	if name, text, isOpposite := strings.Cut(r.with, "!="); isOpposite {
		return m.Method == r.method && m.Params().Text(name) != text
	}
	name, text, hasText := strings.Cut(r.with, "=")
	return m.Method == r.method && (name == "" || m.Params().Has(name) && (!hasText || m.Params().Text(name) == text))
}

func areRespected(c *judge.Case, requirements []requirement) error {
	var t judge.Tally
	for _, m := range c.Traffic.Initiated() {
		ofClient, ofServer := m.Frame.Session.ClientCapabilities, c.Traffic.DeclaredIn(m.Frame.Session)
		for _, r := range requirements {
			if !r.appliesTo(m) || !r.ofClient && ofServer == nil {
				continue
			}
			if t.SeeSubject(m.Method); r.ofClient && !exercise.Offers(ofClient, r.capability) {
				t.Add(m, flaw.Undeclared.Of(r.capability).In(m.Method), "no request that the client did not offer to take", "one that needs "+r.capability)
				break // the rows below would name parts of the same capability
			}
			if !r.ofClient && !ofServer.Declares(r.capability) {
				t.Add(m, flaw.Undeclared.In(m.Method), "the server to declare "+r.capability, "the notification without it")
			}
		}
	}
	return c.Conclude(t, "the server sent no message that needs such a capability")
}
