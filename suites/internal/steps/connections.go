package steps

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func connections() []step {
	return []step{
		{
			Phrase: "a shared connection", Help: "Goes back to the connection that a scenario starts on, which it shares with the others.",
			Bind: scenario.Do(func(c *judge.Case) error {
				if c.Conn.Use(nil); c.Custom {
					return Enter(c)
				}
				return nil
			}),
		},
		{
			Phrase: "a new connection", Help: "The steps that follow have a session or a process of their own, which declares no capability.", Traits: isolates,
			Bind: scenario.Do(func(c *judge.Case) error {
				if !c.Custom && c.Server.Transport == features.Stdio {
					return c.Conn.UseDisposable() // a launch is slow, and a second try gets a process of its own
				}
				return useNew(c, tree.Object{})
			}),
		},
		{
			Phrase: "a new connection declaring {json}", Help: `The same, with the client's capabilities, such as {"sampling": {}}.`, Traits: isolates,
			Bind: func(w *written) (action, error) {
				capabilities, err := objectOf(w.JSON(w.Args[0]))
				return func(c *judge.Case) error { return useNew(c, capabilities) }, err
			},
		},
		{
			Phrase: "a disposable connection", Help: "For input that may end the connection. The built-in rules do not judge what happens on it.", Traits: isolates,
			Bind: scenario.Do(func(c *judge.Case) error { return c.Conn.UseDisposable() }),
		},
		{
			Phrase: "a fresh server", Help: "Ends the server's process, with all clients and subscriptions, and starts it again. The scenarios that follow stay on the new one.",
			Traits: scenario.Traits{Phase: scenario.Changing, Needs: []scenario.Fact{judge.StartedByRun}},
			Bind: scenario.Do(func(c *judge.Case) error {
				clear(workflowOf(c).named)
				if err := cmp.Or(IsStillRunning(c), c.Conn.RestartServer()); err != nil {
					return err
				}
				return Enter(c)
			}),
		},
		{
			Phrase: StillRunning, Help: "Its process has not ended. Each of your scenarios checks this at its end.", Kind: scenario.Check,
			Bind: scenario.Do(IsStillRunning),
		},
	}
}

// StillRunning is the phrase of [IsStillRunning].
const StillRunning = "the server is still running"

// IsStillRunning blames a scenario for a process that ends right after its reply.
func IsStillRunning(c *judge.Case) error {
	if cause := c.Conn.Ended(); cause != nil {
		return scenario.Found(flaw.NoReply, "the server to go on running", cause.Error())
	}
	return nil
}

func useNew(c *judge.Case, capabilities tree.Object) error {
	if err := c.Conn.UseNew(capabilities); err != nil || !c.Custom {
		return err
	}
	attend(c)
	return nil
}

// Enter starts a user's scenario on the connection that they share.
func Enter(c *judge.Case) error {
	if err := c.Conn.UseWorkflow(); err != nil {
		return err
	}
	attend(c)
	return nil
}

// workflow is the state of a scenario that acts as a host would.
type workflow struct {
	named  map[string]*probe.Client
	inputs inputQueue
	// tokens are for progress, one for each round of the latest request.
	tokens []string
	// heard holds the messages that came before the scenario, and those that a step has expected since.
	heard map[*traffic.Message]bool
}

func workflowOf(c *judge.Case) *workflow {
	w := judge.PerCase[workflow](c)
	if w.named == nil {
		w.named, w.heard = map[string]*probe.Client{}, map[*traffic.Message]bool{}
	}
	return w
}

// WithNames returns, for each step that starts with "the client", the same for a named client.
func WithNames(steps []judge.Step) (named []judge.Step) {
	for _, s := range steps {
		rest, ofClient := strings.CutPrefix(s.Phrase, "the client ")
		if !ofClient {
			continue
		}
		bind := s.Bind
		s.Phrase, s.Bind = "the client {string} "+rest, func(w *written) (action, error) {
			name := w.Arg(0)
			// A check on a client that has done nothing would pass, as it does after a typo in the name.
			acted := scenario.Fact(fmt.Sprintf("an earlier step in which the client %q does something", w.Args[0]))
			if s.Kind == scenario.Check {
				w.Need(acted)
			} else {
				w.Give(acted)
			}
			w.Args = w.Args[1:]
			run, err := bind(w)
			return func(c *judge.Case) error { return as(c, name, run) }, err
		}
		named = append(named, s)
	}
	return named
}

// as runs one step on a named client, which connects at its first step.
func as(c *judge.Case, name string, run action) error {
	defer c.Conn.Use(c.Conn.Current())
	named := workflowOf(c).named
	if named[name] == nil {
		if err := useNew(c, conns.EveryCapability()); err != nil {
			return err
		}
		named[name] = c.Conn.Current()
	}
	c.Conn.Use(named[name])
	return run(c)
}
