package fakeserver

import (
	"encoding/base64"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// run is one call on its way through the script.
type run struct {
	call
	position
	server     *Server
	unscripted method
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

// react deals with a call by the script, and by unscripted where that gives no answer.
func (s *Server) react(c call, unscripted method) {
	r := &run{call: c, server: s, unscripted: unscripted}
	resumed, err := r.restore()
	if err != nil {
		c.fail(err)
		return
	}
	if !resumed {
		r.Reaction = noReaction
		if len(r.Given) > 0 {
			r.Reaction = s.reactionTo(c, r.Given)
		}
		if r.Reaction != noReaction {
			r.Answers, r.Given = r.Given, nil
		} else {
			r.Reaction = s.reactionTo(c, nil)
		}
	}
	if r.Reaction == noReaction {
		r.proceed()
		r.conclude()
		return
	}
	steps := s.reactions[r.Reaction].Steps
	follow := func() {
		r.perform(steps)
		r.conclude()
	}
	// A notification is dealt with before the next message is read, which may be what these await.
	if c.isNotification() && slices.ContainsFunc(steps, Step.awaitsClient) {
		go follow()
	} else {
		follow()
	}
}

func (r *run) conclude() {
	switch {
	case r.expired:
		r.session.end()
	case r.answered || r.life.Err() != nil:
	case !r.Proceeded:
		r.Step = 0
		r.proceed()
		r.conclude()
	case r.IsRequest():
		r.succeed(emptyResult(r.Method))
	}
}

// proceed does what the server does without a reaction, from r.Step if that takes steps.
func (r *run) proceed() {
	r.Reaction, r.Proceeded = noReaction, true
	result, err := r.unscripted(r.server, r.call)
	if p, scripted := result.(performance); scripted {
		r.perform(p.steps)
		return
	}
	r.answered = true
	switch _, sent := result.(alreadySent); {
	case err != nil:
		r.fail(err)
	case r.IsRequest() && !sent:
		r.succeed(result)
	}
}

// perform runs steps from r.Step on.
func (r *run) perform(steps []Step) {
	if r.Step < len(steps) && !r.canAskNext(steps[r.Step:]) {
		return
	}
	for ; r.Step < len(steps) && r.life.Err() == nil; r.Step++ {
		step := steps[r.Step]
		if r.Method == protocol.MethodInitialize && step.writes() {
			_, _ = r.server.initialize(r.call) // the session id has to go out with the first bytes
		}
		if (step.Delay > 0 || step.Wait) && r.Method != protocol.MethodInitialize && !r.isNotification() &&
			!slices.ContainsFunc(steps[r.Step:], Step.shapesResponse) {
			r.link.begin()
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
	arguments := member(r.Params, "arguments")
	if arguments == nil {
		arguments = jsontext.Value("{}")
	}
	return quotable{"id": encode(r.ID), "params": r.Params, "arguments": arguments, "answers": encode(r.Answers)}
}

func (r *run) do(step Step) {
	q := r.quotable()
	switch {
	case step.Reply != nil:
		result := q.inJSON(step.Reply)
		r.server.states.allow(member(result, "requestState"))
		r.answer(result)
	case step.Text != "":
		r.answer(r.server.textResult(r.call, q.inText(step.Text)))
	case step.Structured != nil:
		r.answer(structuredResult(q.inJSON(step.Structured), r.revision))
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
		case <-r.life.Done():
		case <-r.session.input.Done():
			r.abandon()
		}
	case step.Progress != nil:
		r.progress(*step.Progress, q)
	case step.Log != nil:
		if r.wantsLog(step.Log.Level) {
			r.tell(notification(protocol.NotifyLog, q.inJSON(encode(step.Log))))
		}
	case step.Notify != nil && step.Notify.Standalone:
		r.server.push(r.session, notification(step.Notify.Method, q.inJSON(step.Notify.Params)))
	case step.Notify != nil:
		r.tell(notification(step.Notify.Method, q.inJSON(step.Notify.Params)))
	case step.Change != nil:
		r.server.change(step.Change)
	case step.Update != nil:
		r.server.update(q.inText(step.Update.URI), q.inText(step.Update.Text))
	default:
		r.doOnWire(step, q)
	}
}

func (r *run) doOnWire(step Step, q quotable) {
	switch {
	case step.ExpireSession && r.revision.Modern():
		r.server.audience.endSubscriptions()
	case step.ExpireSession:
		r.expired = true
		r.session.expired.Store(true)
	case step.Status != 0:
		r.link.setStatus(step.Status)
		r.answered = r.answered || r.header != nil && step.Status >= http.StatusMultipleChoices
	case step.Header != nil:
		for name, value := range step.Header {
			r.link.setHeader(name, q.inText(value))
		}
	case step.Raw != nil:
		r.writeRaw(*step.Raw, q)
	case step.CloseStream != nil:
		r.link.closeStream(time.Duration(step.CloseStream.Retry))
	case step.Cut:
		r.link.cut()
	case step.Exit != nil:
		r.server.stop(&ExitError{Code: *step.Exit})
	}
}

func (r *run) answer(result any) {
	r.answered = true
	r.succeed(result)
}

// refuse fails a request. Nothing answers any other call.
func (r *run) refuse(err error) {
	if r.IsRequest() {
		r.answered = true
		r.fail(err)
	}
}

// tell sends a message with the reply, or by itself if the call has none.
func (r *run) tell(message []byte) {
	if r.isNotification() {
		r.server.push(r.session, message)
	} else {
		r.send(message)
	}
}

func (r *run) pause(d Duration) {
	select {
	case <-time.After(time.Duration(d)):
	case <-r.life.Done():
	}
}

func (r *run) progress(p Progress, q quotable) {
	if r.meta.ProgressToken.IsZero() {
		return
	}
	p.Message = q.inText(p.Message)
	if r.revision == protocol.Rev20241105 {
		p.Message = ""
	}
	r.tell(notification(protocol.NotifyProgress, encode(struct {
		Token protocol.ID `json:"progressToken"`
		Progress
	}{r.meta.ProgressToken, p})))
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
		if r.life.Err() == nil {
			r.link.raw(piece)
		}
	}
}
