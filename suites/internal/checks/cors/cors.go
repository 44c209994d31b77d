// Package cors judges whether a browser's client can use a server that has CORS on.
package cors

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const allowed scenario.Fact = "an origin that the server allows"

// preflight is an origin, and the server's answer to it.
type preflight struct {
	origin string
	reply  probe.Reply
}

// Topic returns the steps.
func Topic() grammar.Topic {
	needs := []scenario.Fact{allowed}
	return grammar.Topic{Steps: []judge.Step{
		{
			Phrase: "the server allows cross-origin requests from {string}", Kind: scenario.Precondition, Traits: scenario.Traits{Gives: needs},
			Bind: scenario.With(func(c *judge.Case, w *scenario.Written) error { return sendPreflight(c, w.Arg(0)) }),
		},
		{
			Phrase: `its Access-Control-Allow-Headers has "*", or Content-Type and each MCP header that a client of this revision sends`,
			Kind:   scenario.Check, Traits: scenario.Traits{Needs: needs},
			Bind: scenario.Do(func(c *judge.Case) error {
				return listsHeaders(judge.PerCase[preflight](c).reply, "Access-Control-Allow-Headers", browserHeaders(c))
			}),
		},
		{
			// It sends a request of its own, but needs nothing of the check before it, and so runs after that has failed.
			Phrase: `if it issues a session id, its Access-Control-Expose-Headers on "initialize" has "*" or Mcp-Session-Id`,
			Kind:   scenario.Check, Traits: scenario.Traits{Phase: scenario.Isolated, Needs: needs}, Bind: scenario.Do(exposesSessionID),
		},
	}}
}

func browserHeaders(c *judge.Case) []string {
	names := []string{"content-type"}
	if c.Opening.Header.Get(protocol.HeaderSessionID) != "" && !c.Revision.Modern() {
		names = append(names, "mcp-session-id")
	}
	if c.Revision >= protocol.Rev20250618 {
		names = append(names, "mcp-protocol-version")
	}
	if c.Revision.Modern() {
		names = append(names, "mcp-method", "mcp-name")
	}
	return names
}

func sendPreflight(c *judge.Case, origin string) error {
	request := probe.Request{Verb: http.MethodOptions, Negative: true}
	request.SetHeader("Origin", origin)
	request.SetHeader("Access-Control-Request-Method", http.MethodPost)
	request.SetHeader("Access-Control-Request-Headers", strings.Join(browserHeaders(c), ","))
	if err := c.Send(request); err != nil {
		return err
	}
	reply := c.Reply()
	*judge.PerCase[preflight](c) = preflight{origin, reply}
	return scenario.Given(reply.Status/100 == 2 && reply.Header.Get("Access-Control-Allow-Origin") != "", "the server has CORS off")
}

func listsHeaders(reply probe.Reply, list string, names []string) error {
	listed := strings.FieldsFunc(strings.ToLower(strings.Join(reply.Header.Values(list), ",")), func(r rune) bool { return r == ',' || r == ' ' })
	missing := slices.DeleteFunc(names, func(name string) bool { return slices.Contains(listed, name) || slices.Contains(listed, "*") })
	if len(missing) == 0 {
		return nil
	}
	var broken scenario.BrokenError
	for _, name := range missing {
		broken = append(broken, scenario.Finding(flaw.Missing.Of(list).Of(name), strings.Join(missing, ", ")+" in "+list, fmt.Sprintf("%q", reply.Header.Get(list))))
	}
	return broken
}

func exposesSessionID(c *judge.Case) error {
	client, err := c.Conn.Client()
	if err != nil || client.SessionID() == "" {
		return err
	}
	request := client.Initialize()
	request.SetHeader("Origin", judge.PerCase[preflight](c).origin)
	request.Negative = true
	reply, err := c.Conn.AskAsNew(request)
	if c.Keep(reply); err != nil || reply.Result() == nil {
		return err
	}
	return listsHeaders(reply, "Access-Control-Expose-Headers", []string{"mcp-session-id"})
}
