package conduct

import (
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
)

const noHandshake = "the client sent no request after a handshake"

func lifecycleSteps() []definition {
	return []definition{
		step("each session begins with initialize", "no session began in this traffic", judgeBeginnings),
		step("the client has confirmed each handshake that it went on from", noHandshake, func(t Talk, saw *sightings) {
			for _, s := range t.sessions() {
				_, later := s.handshake()
				if work := firstWork(later.calls()); work != nil {
					saw.expect(confirmation(later) != nil, work, flaw.Missing, protocol.NotifyInitialized, work.Method+" without it")
				}
			}
		}),
		step("no request but ping comes between the steps of a handshake", noHandshake, judgeOrder),
		step("each request is for a capability that the server has declared", noHandshake, judgeCapabilities),
	}
}

// firstWork returns the first request that needs a session, if any.
func firstWork(calls []*traffic.Call) *traffic.Call {
	for _, c := range calls {
		if c.IsRequest() && !slices.Contains([]string{protocol.MethodPing, protocol.MethodInitialize, protocol.NotifyInitialized}, c.Method) {
			return c
		}
	}
	return nil
}

func confirmation(s session) *traffic.Exchange {
	for _, c := range s.calls() {
		if c.Method == protocol.NotifyInitialized {
			return c.Exchange
		}
	}
	return nil
}

func judgeBeginnings(t Talk, saw *sightings) {
	for _, s := range t.sessions() {
		if s[0].Request.Header.Get(protocol.HeaderSessionID) != "" && s[0].Name() != protocol.MethodInitialize {
			continue // it began before the recording
		}
		calls := s.calls()
		if at := slices.IndexFunc(calls, func(c *traffic.Call) bool { return c.Method == protocol.MethodInitialize }); at >= 0 {
			calls = calls[:at]
			saw.subject("")
		}
		if early := firstWork(calls); early != nil {
			saw.expect(false, early, flaw.Missing, "initialize as the first request", early.Method)
		}
	}
}

func judgeOrder(t Talk, saw *sightings) {
	for _, s := range t.sessions() {
		handshake, later := s.handshake()
		work, confirmed := firstWork(later.calls()), confirmation(later)
		if work == nil || confirmed == nil {
			continue
		}
		saw.expect(handshake.AnsweredBefore(min(confirmed.Seq, work.Exchange.Seq)), later[0], flaw.Misplaced.Of("result"), "a wait for the result of initialize", later[0].Name()+" ahead of it")
		saw.expect(confirmed.Seq <= work.Exchange.Seq, work, flaw.Misplaced.Of("initialized"), protocol.NotifyInitialized+" first", work.Method+" ahead of it")
	}
}

func judgeCapabilities(t Talk, saw *sightings) {
	for _, s := range t.sessions() {
		handshake, later := s.handshake()
		for _, c := range later.calls() {
			needed, declared, side := c.Capability(), handshake.Response.Result().Object("capabilities"), "server"
			switch {
			case c.Method == protocol.NotifyRootsChanged:
				needed, declared, side = "roots.listChanged", handshake.Params().Object("capabilities"), "client"
			case c.Method == protocol.MethodCallTool && c.Params().Get("task") != nil && t.Revision == protocol.Rev20251125:
				needed = "tasks.requests.tools.call"
			case needed == "":
				continue
			}
			saw.expect(declared.Declares(needed), c, flaw.Undeclared.In(c.Method), "the capability "+needed, "a "+side+" that has not declared it")
		}
	}
}
