// Package cancellation cancels requests, and judges the server's own cancellations.
package cancellation

import (
	"time"

	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const cancelledCall scenario.Fact = `a cancelled call: put "the client calls the slowest tool …" before it`

// Topic returns the steps.
func Topic() grammar.Topic {
	return grammar.Topic{Steps: []judge.Step{
		{
			Phrase: "a tool that the client may call takes at least 250 ms", Kind: scenario.Precondition, Traits: scenario.Traits{Phase: scenario.Working},
			Help: "As a Given, skips the scenario unless the config names roles.slow, or a call of each tool finds one.", Bind: scenario.Do(someToolIsSlow),
		},
		{
			Phrase: "the client calls the slowest tool that it may call, and cancels at once",
			Help:   "That of roles.slow, or else it times them all. The reply is what has come by then. The built-in rules do not judge what follows on the connection.",
			Traits: scenario.Traits{Phase: scenario.Working, Gives: []scenario.Fact{judge.Replies, cancelledCall}}, Bind: scenario.Do(callAndCancel),
		},
		{
			Phrase: "the client cancels that request once it has arrived",
			Help:   "After its response. A call that was cancelled at once is cancelled again, where the first cancellation may have overtaken it.",
			Traits: scenario.Traits{Phase: scenario.Isolated, Needs: []scenario.Fact{judge.Replies}}, Bind: scenario.Do(cancelOnArrival),
		},
		{
			Phrase: "no success comes later than one more round trip, within the time that the tool takes and 3 s at most",
			Help:   "The cancelled call has stopped. A result that has crossed the cancellation passes, and so does an error.",
			Traits: scenario.Traits{Phase: scenario.Working, Needs: []scenario.Fact{cancelledCall}}, Bind: scenario.Do(noLateResult),
		},
		{
			Phrase: "the client calls the slowest tool that it may call, and cancels the call in flight",
			Traits: scenario.Traits{Phase: scenario.Working, Gives: []scenario.Fact{judge.Replies, cancelledCall}}, Bind: scenario.Do(cancelInFlight),
		},
		{
			Phrase: "the server still answers a harmless request, here or after the same on one of {int} new connections",
			Traits: scenario.Traits{Phase: scenario.Working, Needs: []scenario.Fact{cancelledCall}}, Kind: scenario.Check,
			Bind: scenario.With(func(c *judge.Case, w *scenario.Written) error { return survivesSomeTry(c, w.Int(0)) }),
		},
		{
			Phrase: "the client sends {int} list requests and their cancellations in one write, up to {int} times, with a harmless request behind each write",
			Help:   "The reply is that to the last harmless request. The built-in rules do not judge what follows on the connection.",
			Traits: scenario.Traits{Phase: scenario.Working, Needs: []scenario.Fact{judge.OnStdio}, Gives: []scenario.Fact{judge.Replies}},
			Bind:   scenario.With(func(c *judge.Case, w *scenario.Written) error { return cancelInBursts(c, w.Int(0), w.Int(1)) }),
		},
		{
			Phrase: "a ping is answered within {int} ms while a slow tool is at work", Help: "That of roles.slow, or else each whose plain call has taken that long.",
			Traits: scenario.Traits{Phase: scenario.Working},
			Bind: scenario.With(func(c *judge.Case, w *scenario.Written) error {
				return answersPingsBeside(c, time.Duration(w.Int(0))*time.Millisecond)
			}),
		},
		judge.PassiveStep("every cancellation from the server names a request of its own, or from 2026-07-28 a subscription", serverCancelsItsOwn),
	}}
}
