package messages

import (
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// survey is the heats that have gone wrong once. All are run side by side, so that the run waits for a slow tool only once.
type survey struct {
	suspects []heat
	// noSecond is why there was no second client.
	noSecond error
}

func runSurvey(c *judge.Case) (s survey, err error) {
	works, err := worksOf(c)
	if err != nil {
		return s, err
	}
	request, first, err := harmless(c)
	if err != nil {
		return s, err
	}
	both := clients{first: first}
	if c.Server.Transport != features.Stdio {
		if both.second, s.noSecond = c.Connect(c.Ctx, tree.Object{}); s.noSecond == nil {
			defer both.second.Close()
		} else if conns.IsDisturbed(s.noSecond) {
			s.noSecond = errors.Unwrap(s.noSecond) // a second run would get this survey again
		}
	}
	heats := heatsOf(works, &work{Request: request, name: request.Method}, both.second != nil)
	if s.suspects, err = runSideBySide(c, heats, both); err != nil {
		return s, err
	}
	// On a busy machine, requests that are sent together may still miss each other.
	again := slices.DeleteFunc(heats, func(h heat) bool {
		return !h.lead.takesAWhile(works[0]) || slices.ContainsFunc(s.suspects, func(suspect heat) bool { return suspect.lead == h.lead })
	})
	if len(again) > 0 {
		var more []heat
		more, err = runSideBySide(c, again, both)
		s.suspects = append(s.suspects, more...)
	}
	return s, err
}

// runSideBySide runs each heat once, and returns the suspects.
func runSideBySide(c *judge.Case, heats []heat, both clients) ([]heat, error) {
	replies := make([][]probe.Reply, len(heats))
	var running errgroup.Group
	running.SetLimit(c.Jobs)
	for i, h := range heats {
		running.Go(func() error {
			replies[i] = h.run(c, both, c.Server.Timeout+h.inTurn())
			return nil
		})
	}
	_ = running.Wait() // the outcomes are in replies
	if c.Conn.SharedHasEnded(replies[0][0]) {
		return nil, conns.DisturbedError{Err: probe.ErrLost}
	}
	for i, h := range heats {
		for j, w := range h.works() {
			if result := replies[i][j].Result(); w.usual.results == 0 && result != nil {
				learnVariant(c, both.first, w, h.lead, result)
			}
		}
	}
	return suspectsAmong(heats, replies), nil
}

// learnVariant takes the first result of a variant for its usual one. If that says nothing of its
// own, it may be the lead's, and only a call alone can tell.
func learnVariant(c *judge.Case, client *probe.Client, variant, lead *work, first tree.Object) {
	if variant.usual.learn(first); variant.usual.apartFrom(lead.usual) != nil {
		return
	}
	if alone := askWithin(c, client, variant.Request, c.Server.Timeout+variant.took).Result(); alone != nil {
		variant.usual = wording{}
		variant.usual.learn(alone)
	}
}

// suspectsAmong returns the heats to try again. They have run side by side, so a result may have gone from one
// to another. That says which lead can be crossed, but not in which of its heats.
func suspectsAmong(heats []heat, replies [][]probe.Reply) (suspects []heat) {
	var inFlight []*work
	for _, h := range heats {
		inFlight = append(inFlight, h.works()...)
	}
	crossedLeads := map[*work]bool{}
	for i, h := range heats {
		crossedLeads[h.lead] = crossedLeads[h.lead] || h.mishapIn(replies[i], inFlight).kind == crossed
	}
	for i, h := range heats {
		if crossedLeads[h.lead] || h.mishapIn(replies[i], nil) != (mishap{}) {
			suspects = append(suspects, h)
		}
	}
	return suspects
}

func heatsOf(works []*work, idle *work, twoClients bool) (heats []heat) {
	for _, lead := range longRunning(works) {
		rivals := rivalsOf(lead, works)
		heats = append(heats, heat{lead: lead, rivals: slices.Concat(rivals, []*work{idle})})
		for _, rival := range rivals {
			if twoClients {
				heats = append(heats, heat{lead: lead, rivals: []*work{rival}, twoClients: true, sameID: true})
			}
		}
	}
	return heats
}
