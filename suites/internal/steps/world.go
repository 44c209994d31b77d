package steps

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// World is the state of one scenario.
type World struct {
	*Exam
	vocabulary scenario.Vocabulary
	evidence   []traffic.Evidence
	cited      []traffic.Evidence // the part of it that shows findings
	remark     string
	places

	ctx      context.Context
	client   *probe.Client                // nil while the scenario uses the shared one
	borrowed atomic.Pointer[probe.Client] // the shared one, once used
	second   *probe.Client
	own      []*probe.Client
	reply    probe.Reply
	replies  []namedReply // of the latest step that sent several requests
	offered  protocol.Revision
	listing  *listing
	watched  []*listing     // as they were before a change
	pending  *probe.Pending // a request that the scenario has not waited out
	asking   *asking
	taskWork
	// anyMethod is set when the run chose the method of the request, which is then no subject: it depends on what the server offers.
	anyMethod bool
	// unanswered is set when the latest request was waited for in vain.
	unanswered bool
	release    func() // gives the spare connection back
}

type namedReply struct {
	// name is the subject, and detail tells several requests about it apart.
	name, detail string
	took         time.Duration
	probe.Reply
}

// NewWorld returns the state for one scenario. Call Finish afterwards.
func (e *Exam) NewWorld(ctx context.Context) *World { return &World{Exam: e, ctx: ctx} }

// Recycle is NewWorld for a scenario that is about to run. Binding every step to a world costs
// more than most scenarios do, so it takes one that has finished, if there is any.
func (e *Exam) Recycle(ctx context.Context) *World {
	w, ok := e.finished.Get().(*World)
	if !ok {
		return e.NewWorld(ctx)
	}
	*w = World{Exam: e, ctx: ctx, vocabulary: w.vocabulary}
	return w
}

// Finish ends the connections that the scenario made. It returns the traffic that the
// verdict rests on, and what qualifies a pass, such as that only a sample was checked.
func (w *World) Finish() (evidence []traffic.Evidence, remark string) {
	w.cancelTasks()
	for _, client := range w.own {
		client.Close()
	}
	if w.release != nil {
		w.release()
	}
	defer w.finished.Put(w)
	return w.evidence, w.remark
}

// Vocabulary returns every step, bound to w.
func (w *World) Vocabulary() scenario.Vocabulary {
	if w.vocabulary != nil {
		return w.vocabulary
	}
	for _, add := range []func(*scenario.Vocabulary){
		w.connectionSteps, w.sendingSteps, w.replySteps, w.handshakeSteps, w.sessionSteps, w.originSteps,
		w.listSteps, w.listStabilitySteps, w.envelopeSteps, w.framingSteps, w.shapeSteps, w.eachSteps, w.wireSteps,
		w.concurrencySteps, w.errorSteps, w.capabilitySteps, w.askSteps, w.statelessSteps, w.loggingSteps, w.progressSteps,
		w.cancellationSteps, w.changeSteps, w.subscriptionSteps, w.inputSteps, w.streamSteps, w.corsSteps, w.headerSteps,
		w.toolCallSteps, w.toolResultSteps, w.resourceSteps, w.promptSteps, w.toolSchemaSteps, w.authSteps, w.taskSteps,
	} {
		add(&w.vocabulary)
	}
	return w.vocabulary
}

// use makes client the scenario's own.
func (w *World) use(client *probe.Client, err error) error {
	if err == nil {
		w.client, w.own = client, append(w.own, client)
	}
	return err
}

func (w *World) currentClient() (*probe.Client, error) {
	if w.client != nil {
		return w.client, nil
	}
	client, err := w.sharedClient(w.ctx)
	w.borrowed.Store(client)
	return client, err
}

// SharedHasEnded reports whether the scenario used a shared process or session that has ended
// since. A server may end either at any time, so what the scenario saw proves nothing yet.
func (w *World) SharedHasEnded() bool {
	client := w.borrowed.Load()
	if client == nil {
		return false
	}
	// A 404 says that the session has ended, even from a server that serves it again afterwards.
	return client.Lost() || client.SessionID() != "" && w.reply.Status == http.StatusNotFound || w.sessionHasEnded(client)
}

func (w *World) sessionHasEnded(client *probe.Client) bool {
	return client.SessionID() != "" && client.Do(w.ctx, probe.Request{Method: protocol.MethodPing, Negative: true}).Status == http.StatusNotFound
}

// send sends request for the steps that follow to look at.
func (w *World) send(request probe.Request) error {
	reply, err := w.ask(request)
	w.unanswered = isSilence(reply)
	w.keep(reply)
	return err
}

func (w *World) keep(reply probe.Reply) {
	w.reply = reply
	w.cite(reply)
}

func (w *World) cite(reply probe.Reply) {
	if reply.Exchange != nil {
		w.evidence = append(w.evidence, reply.Exchange)
	}
}

// ask sends request on the scenario's connection. The error is for a reply that says
// nothing about the rule at hand.
func (w *World) ask(request probe.Request) (probe.Reply, error) {
	client, err := w.currentClient()
	if err != nil {
		return probe.Reply{}, err
	}
	if request.Negative && w.client != nil {
		client.Taint()
	}
	reply := client.Do(w.ctx, request)
	return reply, w.obstacle(client, request, reply)
}

func (w *World) obstacle(client *probe.Client, request probe.Request, reply probe.Reply) error {
	negative := reply.Negative
	unanswered := scenario.BlockedError{By: "request-answered", Reason: fmt.Sprintf("%q got %s", request.Method, reply)}
	switch silent, lost := errors.Is(reply.Err, probe.ErrTimeout), errors.Is(reply.Err, probe.ErrLost); {
	case errors.Is(reply.Err, probe.ErrWrongID):
		if request.ID.IsZero() && !negative {
			return scenario.BlockedError{By: "response-id", Reason: "the response could not be told by its id"}
		}
	case lost && client.Lost() && w.client == nil:
		return DisturbedError{unanswered}
	case (silent || lost) && negative && w.client == nil:
		return w.stillAnswers(client)
	case silent || lost:
		if !negative && request.Verb == "" && !request.Notification && !request.MayBeSlow {
			return unanswered
		}
	case reply.Err != nil:
		return reply.Err
	case !negative && w.isCrossed(reply):
		return DisturbedError{scenario.BlockedError{By: "response-on-own-stream", Reason: "the responses to concurrent requests changed places"}}
	case w.Server.Transport == features.HTTP && lacksResponse(request, reply):
		return unanswered
	case reply.Status == http.StatusNotFound && (!negative || w.client == nil) && request.Verb == "" && w.sessionHasEnded(client):
		return DisturbedError{scenario.BlockedError{By: "session-id-reusable", Reason: "the server ended the session"}}
	case refusesCredentials(request, reply):
		return fmt.Errorf("the server refused the credentials with HTTP %d", reply.Status)
	case reply.Status == http.StatusUnauthorized && !negative && len(w.Server.Header) == 0:
		return errors.New("the server wants credentials for " + request.Verb)
	case reply.Status >= http.StatusBadGateway && reply.Status <= http.StatusGatewayTimeout:
		return fmt.Errorf("the server was unavailable (HTTP %d)", reply.Status)
	}
	return nil
}

// lacksResponse holds for a request that had to be answered, and that was accepted like a notification.
func lacksResponse(request probe.Request, reply probe.Reply) bool {
	owed := !reply.Negative || request.Method == protocol.MethodCallTool
	return owed && request.Verb == "" && !request.Notification && request.Method != protocol.MethodListen && reply.Status == http.StatusAccepted && reply.Response == nil
}

func refusesCredentials(request probe.Request, reply probe.Reply) bool {
	return (reply.Status == http.StatusUnauthorized || reply.Status == http.StatusForbidden) &&
		!reply.Negative && request.Verb == ""
}

// stillAnswers tells silence about one negative request from a server that has stopped altogether.
func (w *World) stillAnswers(client *probe.Client) error {
	sentinel := probe.Request{Method: w.sentinelMethod()}
	return w.obstacle(client, sentinel, client.Do(w.ctx, sentinel))
}

func (w *World) sentinelMethod() string {
	if w.Revision.Modern() {
		return protocol.MethodDiscover
	}
	return protocol.MethodPing
}

// harmless returns a request that changes nothing and that this server answers with a result,
// so that a probe built on it does not fail for a reason of its own.
func (w *World) harmless() (probe.Request, error) {
	return once(w.Exam, "harmless", func() (probe.Request, error) {
		w := w.NewWorld(w.ctx) // on the shared connection, whatever has happened to this scenario's
		var first error
		for _, method := range append([]string{w.sentinelMethod()}, w.declaredLists()...) {
			reply, err := w.ask(probe.Request{Method: method})
			if reply.Result() != nil {
				return probe.Request{Method: method}, nil
			}
			if errors.As(err, new(DisturbedError)) {
				return probe.Request{}, err
			}
			if first == nil {
				first = err
			}
		}
		if first != nil {
			return probe.Request{}, first
		}
		return probe.Request{}, scenario.BlockedError{By: "ping-answered", Reason: "no harmless request gets a result"}
	})
}
