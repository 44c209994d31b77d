package sessions

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/spelling"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const noID = "the server issues no session id"

func hasID(header http.Header) bool { return len(header.Values(protocol.HeaderSessionID)) > 0 }

// issuesIDs leaves an empty id to the one rule that it breaks.
func issuesIDs(c *judge.Case) error {
	return cmp.Or(
		c.Unusable(),
		scenario.Given(hasID(c.Opening.Header), noID),
		scenario.Given(c.Opening.Header.Get(protocol.HeaderSessionID) != "", "the session id is empty, so it names no session"),
	)
}

func selectID(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
	client, err := c.Conn.Client()
	if err != nil {
		return grammar.Selection{}, err
	}
	opened := client.Opened()
	c.Cite(opened)
	item := grammar.Item{Value: client.SessionID(), Path: "$", Detail: protocol.HeaderSessionID, Name: "the header " + protocol.HeaderSessionID}
	if !hasID(opened.Header) {
		item.Value, item.Absent, item.Beside = nil, true, noID
	}
	return grammar.Only(item), nil
}

func idsDiffer(c *judge.Case, fewest int) error {
	c.ForgetEvidence()
	var ids [2]string
	for i := range ids {
		client, err := c.Connect(c.Ctx, tree.Object{})
		if err != nil {
			return err
		}
		c.Conn.Own(client)
		c.Cite(client.Opened())
		if ids[i] = client.SessionID(); c.Limits.InTurn {
			client.Close() // the server may allow few sessions
		}
	}
	if spelling.Differences(ids[0], ids[1]) >= fewest {
		return nil
	}
	key := flaw.WrongValue
	if ids[0] == ids[1] {
		key = flaw.Duplicate
	}
	return scenario.Found(key.Of(protocol.HeaderSessionID), "two unrelated session ids", fmt.Sprintf("%q and %q", ids[0], ids[1]))
}

// goesOn does its own asking, because to every other step a lost session is an obstacle.
func goesOn(c *judge.Case, pings int) error {
	client, err := c.Conn.Client()
	if err != nil {
		return err
	}
	ping := probe.Request{Method: c.SentinelMethod(), Once: true}
	for range pings {
		reply := client.Do(c.Ctx, ping)
		if c.Keep(reply); reply.Err != nil {
			return c.Conn.Obstacle(client, ping, reply)
		}
		if probe.RefusesSession(reply.Status) {
			return c.UnlessAlone(scenario.Found(flaw.WrongStatus, "the session to go on", reply.String()))
		}
	}
	return nil
}

func staysEnded(c *judge.Case) error {
	evidence, err := c.Scattered(c.Ctx)
	c.Cite(evidence...)
	return err
}

func idIsConstant(c *judge.Case) error {
	var t judge.Tally
	for _, e := range c.Traffic.Exchanges {
		if e.Name() == protocol.MethodInitialize || e.Negative() || !e.Succeeded() {
			continue
		}
		if t.See(); hasID(e.Header) && e.Header.Get(protocol.HeaderSessionID) != e.Request.Header.Get(protocol.HeaderSessionID) {
			t.Add(e, flaw.Unstable.Of(protocol.HeaderSessionID), "the session id of the request, or none", e.Name()+" got another one")
		}
	}
	return c.Conclude(t, "no request was served")
}

func idIsSingle(c *judge.Case) error {
	var t judge.Tally
	for _, e := range c.Traffic.Exchanges {
		if !e.Succeeded() || !hasID(e.Header) {
			continue
		}
		t.See()
		if count := len(e.Header.Values(protocol.HeaderSessionID)); count > 1 {
			t.Add(e, flaw.Duplicate.Of(protocol.HeaderSessionID), "one "+protocol.HeaderSessionID+" header", fmt.Sprint(count))
		}
	}
	return c.Conclude(t, noID)
}
