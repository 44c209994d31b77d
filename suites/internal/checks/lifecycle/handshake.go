package lifecycle

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/steps"
)

const stoppedHalfway scenario.Fact = `a handshake that has stopped halfway: put ` + "`" + `a new client sends "initialize" with:` + "`" + ` before it`

func handshakeSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: `a new client sends "initialize" with:`, Help: "The doc string holds params, which replace the usual ones of the same name. That client pings, and then leaves.",
			Traits: scenario.Traits{Phase: scenario.Opening, Gives: []scenario.Fact{judge.Replies, stoppedHalfway}}, Bind: bindHalfHandshake,
		},
		{
			Phrase: `that client pings before it sends "notifications/initialized"`, Help: "The reply is that of its ping.",
			Traits: scenario.Traits{Needs: []scenario.Fact{stoppedHalfway}, Gives: []scenario.Fact{judge.Replies}}, Bind: scenario.Do(keepEarlyPing),
		},
		{
			Phrase: "the server has sent that client no request but {string}", Help: "Not by the time that its ping was answered.", Kind: scenario.Check,
			Traits: scenario.Traits{Needs: []scenario.Fact{stoppedHalfway}}, Bind: scenario.With(noEarlyRequests),
		},
		{
			Phrase: `a second ping of that client, behind a "logging/setLevel", fares as well as its first`, Kind: scenario.Check,
			Traits: scenario.Traits{Phase: scenario.Working, Needs: []scenario.Fact{stoppedHalfway}}, Bind: scenario.Do(survivesEarlyLevel),
		},
		{
			Phrase: `the server answers "ping"`, Help: "As a Given, skips the scenario unless a ping gets a result.", Kind: scenario.Precondition,
			Bind: scenario.Do(func(c *judge.Case) error {
				reply, err := c.Conn.Ask(probe.Request{Method: protocol.MethodPing})
				return cmp.Or(err, scenario.Given(reply.Result() != nil, "the server answers no ping at all"))
			}),
		},
	}
}

// halfHandshake is all that happened to a client that never sent notifications/initialized.
type halfHandshake struct {
	initialize, ping probe.Reply
	requests         []*traffic.Message
	// setLevel and secondPing are set if the client went on to send those.
	setLevel, secondPing probe.Reply
}

// halfHandshakes lets the built-in rules that send the same params share one launch.
type halfHandshakes = conns.Memos[string, halfHandshake]

func bindHalfHandshake(w *written) (action, error) {
	text := w.JSON(w.Last())
	if text.Kind() != '{' {
		return nil, errors.New("the step takes a JSON object")
	}
	params, err := steps.ParamsOf(text)
	return func(c *judge.Case) (err error) {
		half := judge.PerCase[halfHandshake](c)
		if c.Custom {
			*half, err = stopHalfway(c, params, false)
		} else {
			*half, err = judge.PerRun[halfHandshakes](c).Get(string(text), func() (halfHandshake, error) {
				return stopHalfway(c, params, c.Server.Transport == features.Stdio) // which saves a launch, and can end no other client's process
			})
		}
		c.Keep(half.initialize)
		return err
	}, err
}

func stopHalfway(c *judge.Case, params tree.Object, setsLevel bool) (half halfHandshake, _ error) {
	client, err := c.Dial(c.Ctx, handshakeRevision(c))
	if err != nil {
		return half, err
	}
	defer c.Leave(c.Ctx, client)
	request := client.Initialize()
	request.Negative = true
	maps.Copy(request.Params, params)
	client.Capabilities = request.Params.Object("capabilities")
	if half.initialize = client.Do(c.Ctx, request); half.initialize.Result() == nil {
		if !c.Alone() { // only a second try shows that the request is to blame
			c.Withdraw(half.initialize)
			return half, conns.FurtherConnectionFailed(half.initialize)
		}
		return half, c.BlameForRefusal(c.Ctx, half.initialize)
	}
	if c.Server.Transport == features.HTTP {
		client.Send(c.Ctx, probe.Request{Verb: http.MethodGet, Negative: true}).WaitAtMost(c.Ctx, conns.StreamOpeningLimit)
	}
	half.ping = client.Do(c.Ctx, probe.Request{Method: protocol.MethodPing, Negative: true})
	if stream := half.initialize.Exchange; c.Server.Transport == features.HTTP {
		// The ping's reply comes over another connection, and may overtake the rest of this one.
		client.Await(c.Ctx, 300*time.Millisecond, func() bool { return stream.Ended != "" })
	}
	half.requests = slices.DeleteFunc(c.MessagesBeside(half.initialize), func(m *traffic.Message) bool { return !m.IsRequest() })
	if setsLevel && c.Capabilities().Declares("logging") && half.ping.Response != nil {
		client.Taint()
		half.setLevel = client.Send(c.Ctx, probe.Request{Method: protocol.MethodSetLogLevel, Params: tree.Object{"level": "info"}}).WaitAtMost(c.Ctx, time.Second)
		half.secondPing = client.Send(c.Ctx, probe.Request{Method: protocol.MethodPing, Once: true}).WaitAtMost(c.Ctx, c.Server.Timeout)
	}
	return half, nil
}

func survivesEarlyLevel(c *judge.Case) error {
	half := judge.PerCase[halfHandshake](c)
	if c.Server.Transport != features.Stdio {
		defer c.Server.ExpectEnd(c.Server.ExpectEnd(c.Started != nil))
		var err error
		if *half, err = stopHalfway(c, nil, true); err != nil {
			return err
		}
		if c.Started != nil && !c.Started.Listens(c.Ctx) {
			_ = c.Conn.RestartServer() // if it fails, the next scenario says that it cannot connect
		}
	}
	if err := cmp.Or(half.refusal(c), scenario.Given(half.ping.Response != nil, "the server answers no ping before the handshake is complete")); err != nil {
		return err
	}
	c.Cite(half.setLevel)
	c.Keep(half.secondPing)
	return c.Expect(half.secondPing.Response != nil && half.secondPing.Status == half.ping.Status, "an answer to the ping, as before")
}

// refusal returns an error if the handshake did not get halfway.
func (h halfHandshake) refusal(c *judge.Case) error {
	switch {
	case h.initialize.Result() != nil:
		return nil
	case c.Custom:
		return scenario.Found(judge.OutcomeOf(h.initialize), `a result of "initialize"`, h.initialize.String())
	}
	return scenario.BlockedError{By: "initialize-extensible", Reason: "the handshake failed"}
}

func keepEarlyPing(c *judge.Case) error {
	half := judge.PerCase[halfHandshake](c)
	if err := half.refusal(c); err != nil {
		return err
	}
	// Without an answer to the ping, nothing shows that the server has had the time to send a request.
	if harmless, _ := c.Inventory().Harmless(c.Ctx); !c.Custom && harmless.Method != protocol.MethodPing && half.requests == nil {
		return scenario.BlockedError{By: "ping-answered", Reason: "the server answers no ping"}
	}
	c.Keep(half.ping)
	return nil
}

func (h halfHandshake) timeOf(request *traffic.Message) string {
	if h.initialize.Response == nil || request.Frame.Seq < h.initialize.Response.Frame.Seq {
		return `came even before the result of "initialize": if the server waits for the answer there, it hangs with a client that answers only afterwards`
	}
	return "came before it"
}

func noEarlyRequests(c *judge.Case, w *written) error {
	half := judge.PerCase[halfHandshake](c)
	var t judge.Tally
	for _, request := range half.requests {
		if request.Method != w.Arg(0) {
			t.Flag(request, flaw.Unexpected, "no request before notifications/initialized", "%s", half.timeOf(request))
		}
	}
	return cmp.Or(half.refusal(c), c.Conclude(t, ""))
}
