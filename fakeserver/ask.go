package fakeserver

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// canAskNext fails the call if the client cannot answer the next round among steps. It looks
// ahead because the failure has an HTTP status, which cannot follow a notification.
func (r *run) canAskNext(steps []Step) bool {
	next := slices.IndexFunc(steps, func(s Step) bool { return s.Ask != nil })
	if next < 0 {
		return true
	}
	missing := r.missingCapabilities(steps[next].Ask)
	if len(missing) == 0 {
		return true
	}
	err := server.Failure(protocol.CodeMissingCapability, "This needs the client capabilities %s", wire.Encode(missing))
	err.Data = wire.Encode(object{"requiredCapabilities": missing})
	if r.Revision.Modern() {
		r.refuse(err)
	} else {
		r.giveUp(err.Message)
	}
	return false
}

func (r *run) missingCapabilities(asks []Ask) map[string]object {
	declared := r.ClientCapabilities()
	missing := map[string]object{}
	need := func(since protocol.Revision, path ...string) {
		if r.Revision >= since && jsonmatch.Lookup(declared, path...).Kind() == '{' {
			return
		}
		if missing[path[0]] == nil {
			missing[path[0]] = object{}
		}
		for _, feature := range path[1:] {
			missing[path[0]][feature] = object{}
		}
	}
	for _, ask := range asks {
		switch {
		case ask.Unchecked:
		case ask.Method == protocol.MethodListRoots:
			need("", "roots")
		case ask.Method == protocol.MethodCreateMessage:
			need("", "sampling")
			if jsonmatch.Lookup(ask.Params, "tools") != nil || jsonmatch.Lookup(ask.Params, "toolChoice") != nil {
				need(protocol.Rev20251125, "sampling", "tools")
			}
			included := wire.Text(jsonmatch.Lookup(ask.Params, "includeContext"))
			if included != "" && included != "none" && r.Revision >= protocol.Rev20251125 {
				need("", "sampling", "context")
			}
		case ask.elicitsByURL():
			need(protocol.Rev20251125, "elicitation", "url")
		case ask.Method == protocol.MethodElicit && jsonmatch.Lookup(declared, "elicitation", "url") != nil:
			need(protocol.Rev20250618, "elicitation", "form")
		case ask.Method == protocol.MethodElicit: // with no mode declared, a client takes forms
			need(protocol.Rev20250618, "elicitation")
		}
	}
	return missing
}

func (a Ask) elicitsByURL() bool {
	return a.Method == protocol.MethodElicit && wire.Text(jsonmatch.Lookup(a.Params, "mode")) == "url"
}

// giveUp ends a call that cannot get its input. A tool says so in a result, for the model to read.
func (r *run) giveUp(why string) {
	if r.Method == protocol.MethodCallTool {
		r.answer(server.ToolError(why))
	} else {
		r.refuse(errors.New(why))
	}
}

// ask runs one round, and reports whether the steps that follow it should run.
func (r *run) ask(scripted []Ask) bool {
	var asks []Ask
	for _, ask := range scripted {
		if ask.Method != protocol.MethodPing || !r.Revision.Modern() {
			asks = append(asks, r.worded(ask))
		}
	}
	if len(asks) == 0 {
		return true
	}
	collect := r.askByRequest
	if r.Task != nil {
		collect = r.askByTask
	} else if r.Revision.Modern() {
		collect = r.askByResult
	}
	round, complete := collect(asks)
	if !complete {
		return false
	}
	if r.Answers == nil {
		r.Answers = members{}
	}
	maps.Copy(r.Answers, round)
	if next := r.script.reactionTo(r.Call, round); next != noReaction {
		r.Reaction, r.Step = next, 0
		r.perform(r.script.reactions[next].Steps)
		return false
	}
	for _, ask := range asks {
		err := ask.checkAnswer(round[ask.Key])
		if err == nil {
			continue
		}
		if why := fmt.Sprintf("No usable answer to %s: %v", ask.Method, err); r.Revision.Modern() {
			r.refuse(server.InvalidParams("%s", why))
		} else {
			r.giveUp(why)
		}
		return false
	}
	return true
}

// worded fills in the quotes, and the elicitationId that only 2025-11-25 has.
func (r *run) worded(ask Ask) Ask {
	ask.Params = r.quotable().inJSON(ask.Params)
	if ask.Params == nil && r.Revision.Modern() && !ask.Unchecked {
		ask.Params = jsontext.Value("{}") // optional for roots/list, but go-sdk 1.8 fails without
	}
	var params members
	if ask.elicitsByURL() && protocol.Unmarshal(ask.Params, &params) == nil {
		if r.Revision.Modern() {
			delete(params, "elicitationId")
		} else if params["elicitationId"] == nil {
			params["elicitationId"] = wire.Encode(rand.Text())
		}
		ask.Params = wire.Encode(params)
	}
	return ask
}

func (r *run) askByRequest(asks []Ask) (round members, complete bool) {
	if !r.Session.Ready.Load() && slices.ContainsFunc(asks, func(a Ask) bool { return !a.Unchecked && a.Method != protocol.MethodPing }) {
		r.giveUp("The client has not sent " + protocol.NotifyInitialized)
		return nil, false
	}
	pending := make([]server.Question, len(asks))
	for i, ask := range asks {
		pending[i] = r.Session.NewQuestion()
		defer r.Session.Forget(pending[i])
		r.tell(protocol.Message{ID: pending[i].ID, Method: ask.Method, Params: ask.Params}.Encode())
	}
	round = members{}
	for i, asked := range pending {
		select {
		case response := <-asked.Response:
			round[asks[i].Key] = response.Result
			if response.Error != nil {
				round[asks[i].Key] = wire.Encode(object{"error": response.Error})
			}
		case <-r.Life.Done():
			if len(asked.Response) == 0 && r.Session.Life.Err() == nil {
				r.server.Push(r.Session, server.Notification(protocol.NotifyCancelled, wire.Encode(object{"requestId": asked.ID})))
			}
		case <-r.Session.Input.Done():
			r.Abandon()
		}
	}
	return round, r.Life.Err() == nil
}

func (r *run) askByTask(asks []Ask) (round members, complete bool) {
	requests := map[string]protocol.InputRequest{}
	for _, ask := range asks {
		requests[ask.Key] = protocol.InputRequest{Method: ask.Method, Params: ask.Params}
	}
	return r.Task.Ask(requests)
}

// askByResult takes the answers from the request, or ends it with a result that asks for the rest.
func (r *run) askByResult(asks []Ask) (round members, complete bool) {
	if !server.TakesInput(r.Method) {
		r.refuse(fmt.Errorf("%s cannot ask for input in %s", r.Method, r.Revision))
		return nil, false
	}
	round, requests := members{}, map[string]protocol.InputRequest{}
	for _, ask := range asks {
		if answer, given := r.Given[ask.Key]; given {
			round[ask.Key] = answer
		} else {
			requests[ask.Key] = protocol.InputRequest{Method: ask.Method, Params: ask.Params}
		}
	}
	if len(requests) == 0 {
		r.Given = nil
		return round, true
	}
	r.Given = round
	r.answer(object{"resultType": "input_required", "inputRequests": requests, "requestState": r.script.states.seal(r.Call, r.position)})
	return nil, false
}

func (a Ask) checkAnswer(answer jsontext.Value) error {
	if a.Unchecked {
		return nil
	}
	if refusal := jsonmatch.Lookup(answer, "error", "message"); refusal != nil {
		return fmt.Errorf("the client refused: %s", wire.Text(refusal))
	}
	action, schema := wire.Text(jsonmatch.Lookup(answer, "action")), jsonmatch.Lookup(a.Params, "requestedSchema")
	switch {
	case a.Method == protocol.MethodListRoots && jsonmatch.Lookup(answer, "roots").Kind() != '[':
		return errors.New("it has no roots")
	case a.Method == protocol.MethodCreateMessage &&
		(jsonmatch.Lookup(answer, "role") == nil || jsonmatch.Lookup(answer, "content") == nil || jsonmatch.Lookup(answer, "model") == nil):
		return errors.New("it needs role, content and model")
	case a.Method != protocol.MethodElicit, action == "decline", action == "cancel", action == "accept" && schema == nil:
		return nil
	case action != "accept":
		return errors.New("its action is not accept, decline or cancel")
	}
	form, err := server.CompileSchema(schema)
	if err != nil {
		return err
	}
	filled := jsonmatch.Lookup(answer, "content")
	if filled == nil {
		filled = jsontext.Value("{}")
	}
	return server.Validate(form, filled)
}
