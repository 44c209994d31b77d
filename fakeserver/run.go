package fakeserver

import (
	"encoding/base64"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// run is one call on its way through the script.
type run struct {
	server.Call
	position
	server     *server.Server
	script     *interpreter
	unscripted server.Method
	answered   bool // the server need not proceed
	expired    bool
}

// position is how far a run has come. In 2026-07-28 it travels in the requestState.
type position struct {
	Reaction  int     `json:"reaction"`
	Step      int     `json:"step"`
	Proceeded bool    `json:"proceeded,omitzero"`
	Answers   members `json:"answers,omitzero"`
	// Given are input responses that no ask has taken yet.
	Given members `json:"given,omitzero"`
}

// performance is what a method returns when steps make its result.
type performance struct{ steps []Step }

func performing(steps []Step) server.Method {
	return func(*server.Server, server.Call) (any, error) { return performance{steps}, nil }
}

func (r *run) conclude() {
	switch {
	case r.expired:
		r.Session.End()
	case r.answered || r.Life.Err() != nil:
	case !r.Proceeded:
		r.Step = 0
		r.proceed()
		r.conclude()
	case r.IsRequest():
		r.Succeed(server.EmptyResult(r.Method))
	}
}

// proceed does what the server does without a reaction, from r.Step if that takes steps.
func (r *run) proceed() {
	r.Reaction, r.Proceeded = noReaction, true
	result, err := r.unscripted(r.server, r.Call)
	if p, scripted := result.(performance); scripted {
		r.perform(p.steps)
		return
	}
	r.answered = true
	switch _, sent := result.(server.AlreadySent); {
	case err != nil:
		r.Fail(err)
	case r.IsRequest() && !sent:
		r.Succeed(result)
	}
}

// perform runs steps from r.Step on.
func (r *run) perform(steps []Step) {
	if r.Step < len(steps) && !r.canAskNext(steps[r.Step:]) {
		return
	}
	for ; r.Step < len(steps) && r.Life.Err() == nil; r.Step++ {
		step := steps[r.Step]
		if r.Method == protocol.MethodInitialize && step.writes() {
			_, _ = r.server.Initialize(r.Call) // the session id has to go out with the first bytes
		}
		if (step.Delay > 0 || step.Wait) && r.Method != protocol.MethodInitialize && !r.IsClientNotification() &&
			!slices.ContainsFunc(steps[r.Step:], Step.shapesResponse) {
			r.Link.Begin()
		}
		if step.StartTask && r.server.MayStartTask(r.Call) {
			r.startTask(steps)
			return
		}
		if step.Ask == nil {
			r.do(step)
			continue
		}
		if !r.ask(step.Ask) || !r.canAskNext(steps[r.Step+1:]) {
			return
		}
	}
}

// startTask leaves the steps behind the current one to a task.
func (r *run) startTask(steps []Step) {
	rest := *r
	rest.Step++
	r.answer(r.server.StartTask(r.Call, func(c server.Call) {
		rest.Call = c
		rest.perform(steps)
		rest.conclude()
	}))
}

func (s Step) awaitsClient() bool { return s.Ask != nil || s.Wait }

func (s Step) writes() bool {
	return s.Reply != nil || s.Raw != nil || s.Progress != nil || s.Log != nil || s.Notify != nil ||
		s.Ask != nil || s.CloseStream != nil
}

// shapesResponse reports whether s needs the head of the HTTP response to be unsent.
func (s Step) shapesResponse() bool {
	return s.Status != 0 || s.Header != nil || s.Raw != nil || s.Fail != nil || s.ExpireSession || s.Proceed
}

func (r *run) quotable() quotable {
	arguments := jsonmatch.Lookup(r.Params, "arguments")
	if arguments == nil {
		arguments = jsontext.Value("{}")
	}
	return quotable{"id": wire.Encode(r.ID), "params": r.Params, "arguments": arguments, "answers": wire.Encode(r.Answers)}
}

func (r *run) do(step Step) {
	q := r.quotable()
	switch {
	case step.Reply != nil:
		result := q.inJSON(step.Reply)
		r.script.states.allow(jsonmatch.Lookup(result, "requestState"))
		r.answer(result)
	case step.Text != "":
		r.answer(r.server.TextResult(r.Call, q.inText(step.Text)))
	case step.Structured != nil:
		r.answer(server.StructuredResult(q.inJSON(step.Structured), r.Revision))
	case step.Fail != nil:
		r.refuse(&protocol.Error{Code: step.Fail.Code, Message: q.inText(step.Fail.Message), Data: q.inJSON(step.Fail.Data)})
	case step.Proceed:
		reaction, at := r.Reaction, r.Step
		r.Step = 0
		r.proceed()
		r.Reaction, r.Step = reaction, at
	case step.Delay > 0:
		r.pause(step.Delay)
	case step.Wait:
		select {
		case <-r.Life.Done():
		case <-r.Session.Input.Done():
			r.Abandon()
		}
	case step.Progress != nil:
		r.progress(*step.Progress, q)
	case step.Log != nil:
		if r.WantsLog(step.Log.Level) {
			r.tell(server.Notification(protocol.NotifyLog, q.inJSON(wire.Encode(step.Log))))
		}
	case step.Notify != nil && step.Notify.Standalone:
		r.server.Push(r.Session, server.Notification(step.Notify.Method, q.inJSON(step.Notify.Params)))
	case step.Notify != nil:
		r.tell(server.Notification(step.Notify.Method, q.inJSON(step.Notify.Params)))
	case step.Change != nil:
		r.server.Change(r.script.changes[step.Change], step.Change.Remove)
	case step.Update != nil:
		r.server.Update(q.inText(step.Update.URI), q.inText(step.Update.Text))
	default:
		r.doOnWire(step, q)
	}
}

func (r *run) doOnWire(step Step, q quotable) {
	switch {
	case step.ExpireSession && r.Revision.Modern():
		r.server.EndSubscriptions()
	case step.ExpireSession:
		r.expired = true
		r.Session.Expired.Store(true)
	case step.Status != 0:
		r.Link.SetStatus(step.Status)
		r.answered = r.answered || r.Header != nil && step.Status >= http.StatusMultipleChoices
	case step.Header != nil:
		for name, value := range step.Header {
			r.Link.SetHeader(name, q.inText(value))
		}
	case step.Raw != nil:
		r.writeRaw(*step.Raw, q)
	case step.CloseStream != nil:
		r.Link.CloseStream(time.Duration(step.CloseStream.Retry))
	case step.Cut:
		r.Link.Cut()
	case step.Exit != nil:
		r.server.Exit(&ExitError{Code: *step.Exit})
	}
}

func (r *run) answer(result any) {
	r.answered = true
	r.Succeed(result)
}

// refuse fails a request. Nothing answers any other call.
func (r *run) refuse(err error) {
	if r.IsRequest() {
		r.answered = true
		r.Fail(err)
	}
}

// tell sends a message with the reply, or by itself if the call has none.
func (r *run) tell(message []byte) {
	if r.IsClientNotification() {
		r.server.Push(r.Session, message)
	} else {
		r.Send(message)
	}
}

func (r *run) pause(d Duration) {
	select {
	case <-time.After(time.Duration(d)):
	case <-r.Life.Done():
	}
}

func (r *run) progress(p Progress, q quotable) {
	if r.Meta.ProgressToken.IsZero() {
		return
	}
	p.Message = q.inText(p.Message)
	if r.Revision == protocol.Rev20241105 {
		p.Message = ""
	}
	r.tell(server.Notification(protocol.NotifyProgress, wire.Encode(struct {
		Token protocol.ID `json:"progressToken"`
		Progress
	}{r.Meta.ProgressToken, p})))
}

func (r *run) writeRaw(raw Raw, q quotable) {
	r.answered = true
	var pieces [][]byte
	for _, chunk := range raw.Chunks {
		data := []byte(q.inRaw(chunk))
		if raw.Base64 {
			data, _ = base64.StdEncoding.DecodeString(chunk) // New has checked it
		}
		if raw.Size > 0 {
			pieces = slices.AppendSeq(pieces, slices.Chunk(data, raw.Size))
		} else {
			pieces = append(pieces, data)
		}
	}
	for i, piece := range pieces {
		if i > 0 && raw.Pause > 0 {
			r.pause(raw.Pause)
		}
		if r.Life.Err() == nil {
			r.Link.Raw(piece)
		}
	}
}
