package steps

import (
	"errors"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const doesNotDeclarePhrase = "the server does not declare {string}"

func (w *World) connectionSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Isolated, "a client with a connection of its own", w.connectAlone)
	v.Add(scenario.Isolated, "a second client connects", w.connectSecond)
	v.Add(scenario.Shared, "the server declares {string}", w.declares)
	v.Add(scenario.Shared, doesNotDeclarePhrase, w.doesNotDeclare)
	v.Add(scenario.Isolated, "a connection that the run can afford to lose", w.borrowSpare)
	v.Add(scenario.Isolated, "a new client that has sent nothing", func() error { return w.use(w.dial(w.ctx, w.Revision)) })
}

func (w *World) connectAlone() error { return w.use(w.connect(w.ctx, tree.Object{})) }

func (w *World) connectSecond() (err error) {
	if w.second, err = w.connect(w.ctx, tree.Object{}); err == nil {
		w.own = append(w.own, w.second)
	}
	return err
}

func (w *World) declares(capability string) error {
	if err := w.unusable(); err != nil {
		return err
	}
	if !w.capabilities().Declares(capability) {
		return scenario.Skip("the server does not declare %q", capability)
	}
	return nil
}

func (w *World) doesNotDeclare(capability string) error {
	if err := w.unusable(); err != nil {
		return err
	}
	if w.capabilities() == nil {
		return scenario.BlockedError{By: w.openingShapeRule(), Reason: "the server's capabilities cannot be read"}
	}
	if w.capabilities().Declares(capability) {
		w.judgeSubject(capability) // it is no longer undeclared
		return scenario.Skip("the server declares the capability")
	}
	return nil
}

func (w *World) openingShapeRule() string {
	if w.Revision.Modern() {
		return "discover-shape"
	}
	return "initialize-shape"
}

// borrowSpare saves launches: on stdio, the scenarios that may end a process take turns on one.
func (w *World) borrowSpare() (err error) {
	if w.Server.Transport != features.Stdio {
		if err = w.connectAlone(); err == nil {
			w.client.Taint()
		}
		return err
	}
	w.spareMu.Lock()
	w.release = func() {
		defer w.spareMu.Unlock()
		if w.spare != nil && (w.spare.Lost() || w.unanswered) {
			w.spare.Close()
			w.spare = nil
		}
	}
	if w.spare == nil {
		if w.spare, err = w.connect(w.ctx, tree.Object{}); err != nil {
			return err
		}
		w.spare.Taint()
		// Whatever answers the handshake late would otherwise pass for an answer to the first probe.
		w.spare.Send(w.ctx, probe.Request{Method: w.sentinelMethod()}).WaitAtMost(w.ctx, time.Second)
	}
	w.client = w.spare
	return nil
}

func isSilence(reply probe.Reply) bool {
	return errors.Is(reply.Err, probe.ErrTimeout) || errors.Is(reply.Err, probe.ErrLost)
}
