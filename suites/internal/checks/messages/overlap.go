package messages

import (
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const overlapped scenario.Fact = "requests that were sent while another ran"

type surveyed struct{ conns.Memo[survey] }

// overlap is the suspects that one scenario is about.
type overlap struct{ suspects []heat }

func overlapSteps() []judge.Step {
	sends := func(phrase, help string, twoClients bool, needs ...scenario.Fact) judge.Step {
		return judge.Step{
			Phrase: phrase, Help: help, Traits: scenario.Traits{Phase: scenario.Working, Needs: needs, Gives: []scenario.Fact{overlapped}},
			Bind: scenario.Do(func(c *judge.Case) error {
				known := judge.PerRun[surveyed](c)
				if c.Custom { // the server may have changed since
					known = new(surveyed)
				}
				s, err := known.Get(func() (survey, error) { return runSurvey(c) })
				if err == nil && twoClients {
					err = s.noSecond
				}
				judge.PerCase[overlap](c).suspects = slices.DeleteFunc(slices.Clone(s.suspects), func(h heat) bool { return h.twoClients != twoClients })
				return err
			}),
		}
	}
	return []judge.Step{
		sends("the client sends other requests while a tool, a resource or a prompt is at work",
			"Beside the slowest that the run may use: the same with other arguments, another of its kind, and a harmless request.", false),
		sends("a second client sends a request with the same id while a tool, a resource or a prompt is at work",
			"The same, from a session of its own.", true, judge.OnHTTP),
		{
			Phrase: "none of them loses its response, gets the result of another, or is refused for its id", Kind: scenario.Check,
			Help:   "What went wrong is tried again, and counts if each request does well alone. Words that change from one result to the next are ignored.",
			Traits: scenario.Traits{Needs: []scenario.Fact{overlapped}}, Bind: scenario.Do(noneGoesWrong),
		},
	}
}

func noneGoesWrong(c *judge.Case) (err error) {
	var both clients
	for _, h := range judge.PerCase[overlap](c).suspects {
		if both.first, err = c.Conn.Client(); err != nil {
			return err
		}
		if h.twoClients && both.second == nil {
			if both.second, err = c.Connect(c.Ctx, tree.Object{}); err != nil {
				return err
			}
			c.Conn.Own(both.second)
		}
		if err := confirm(c, h, both); err != nil {
			return err
		}
	}
	return nil
}

// confirm returns a finding if a heat goes wrong again and again, while each of its requests does well alone in between.
func confirm(c *judge.Case, h heat, both clients) error {
	const hitsNeeded = 3
	missesAllowed := 3
	if h.lead.took >= tooSlowToRepeat { // its rivals cannot miss it, and each try takes long
		missesAllowed = 1
	}
	h = h.afresh()
	for hits, misses := 0, 0; misses < missesAllowed; {
		for range 2 { // one result does not show what is random in it
			if worked, err := learnAlone(c, h, both); !worked {
				return err
			}
		}
		limit := c.Server.Timeout + h.inTurn()
		replies := h.run(c, both, limit)
		found := h.mishapIn(replies, h.works())
		if c.Conn.SharedHasEnded(replies[0]) || h.twoClients && both.second.Lost() {
			return conns.DisturbedError{Err: probe.ErrLost}
		}
		if found.kind == refused && refusesAnyID(c, h, both, limit) {
			return nil
		}
		if found == (mishap{}) {
			misses++
		} else if hits++; hits == hitsNeeded || found.kind == vanished { // which has taken a whole timeout
			c.ForgetEvidence()
			c.Cite(replies...)
			// Which request loses the race, and how, differs from run to run, so neither is in the key.
			return scenario.Found(flaw.Unstable.On("together"), "the result that each request gets alone", found.got)
		}
	}
	return nil
}

// refusesAnyID reports whether the server turns overlapping requests away whatever their ids, as a busy one may.
func refusesAnyID(c *judge.Case, h heat, both clients, limit time.Duration) bool {
	h.sameID = false
	for range 3 { // quick requests do not overlap each time
		if slices.ContainsFunc(h.run(c, both, limit), isRefused) {
			return true
		}
	}
	return false
}

// learnAlone sends each request of a heat by itself, and reports whether all got a result.
func learnAlone(c *judge.Case, h heat, both clients) (bool, error) {
	for i, w := range h.works() {
		began := time.Now()
		reply := askWithin(c, h.senderOf(i, both), w.Request, c.Server.Timeout)
		switch c.Cite(reply); {
		case isSilent(reply):
			if c.OnFinish(c.CloseAll); w.untried { // it would hold up the scenarios that follow
				return false, nil
			}
			return false, scenario.BlockedError{By: "call-survived", Reason: w.name + " is no longer answered, even alone"}
		case reply.Result() == nil:
			return false, nil
		}
		w.took = time.Since(began)
		w.usual.learn(reply.Result())
	}
	return true, nil
}
