package fakeserver

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// takesInput reports whether a method may have an input-required result.
func takesInput(method string) bool {
	return method == protocol.MethodCallTool || method == protocol.MethodGetPrompt || method == protocol.MethodReadResource
}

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
	err := failure(protocol.CodeMissingCapability, "This needs the client capabilities %s", encode(missing))
	err.Data = encode(object{"requiredCapabilities": missing})
	if r.revision.Modern() {
		r.refuse(err)
	} else {
		r.giveUp(err.Message)
	}
	return false
}

func (r *run) missingCapabilities(asks []Ask) map[string]object {
	declared := r.clientCapabilities()
	missing := map[string]object{}
	need := func(since protocol.Revision, path ...string) {
		if r.revision >= since && member(declared, path...).Kind() == '{' {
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
			if member(ask.Params, "tools") != nil || member(ask.Params, "toolChoice") != nil {
				need(protocol.Rev20251125, "sampling", "tools")
			}
			included := asText(member(ask.Params, "includeContext"))
			if included != "" && included != "none" && r.revision >= protocol.Rev20251125 {
				need("", "sampling", "context")
			}
		case ask.elicitsByURL():
			need(protocol.Rev20251125, "elicitation", "url")
		case ask.Method == protocol.MethodElicit && member(declared, "elicitation", "url") != nil:
			need(protocol.Rev20250618, "elicitation", "form")
		case ask.Method == protocol.MethodElicit: // with no mode declared, a client takes forms
			need(protocol.Rev20250618, "elicitation")
		}
	}
	return missing
}

func (a Ask) elicitsByURL() bool {
	return a.Method == protocol.MethodElicit && asText(member(a.Params, "mode")) == "url"
}

// giveUp ends a call that cannot get its input. A tool says so in a result, for the model to read.
func (r *run) giveUp(why string) {
	if r.Method == protocol.MethodCallTool {
		r.answer(toolError(why))
	} else {
		r.refuse(errors.New(why))
	}
}

// ask runs one round, and reports whether the steps that follow it should run.
func (r *run) ask(scripted []Ask) bool {
	var asks []Ask
	for _, ask := range scripted {
		if ask.Method != protocol.MethodPing || !r.revision.Modern() {
			asks = append(asks, r.worded(ask))
		}
	}
	if len(asks) == 0 {
		return true
	}
	collect := r.askByRequest
	if r.revision.Modern() {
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
	if next := r.server.reactionTo(r.call, round); next != noReaction {
		r.Reaction, r.Step = next, 0
		r.perform(r.server.reactions[next].Steps)
		return false
	}
	for _, ask := range asks {
		err := ask.checkAnswer(round[ask.Key])
		if err == nil {
			continue
		}
		if why := fmt.Sprintf("No usable answer to %s: %v", ask.Method, err); r.revision.Modern() {
			r.refuse(invalidParams("%s", why))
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
	if ask.Params == nil && r.revision.Modern() && !ask.Unchecked {
		ask.Params = jsontext.Value("{}") // optional for roots/list, but go-sdk 1.8 fails without
	}
	var params members
	if ask.elicitsByURL() && protocol.Unmarshal(ask.Params, &params) == nil {
		if r.revision.Modern() {
			delete(params, "elicitationId")
		} else if params["elicitationId"] == nil {
			params["elicitationId"] = encode(rand.Text())
		}
		ask.Params = encode(params)
	}
	return ask
}

func (r *run) askByRequest(asks []Ask) (round members, complete bool) {
	if !r.session.ready.Load() && slices.ContainsFunc(asks, func(a Ask) bool { return !a.Unchecked && a.Method != protocol.MethodPing }) {
		r.giveUp("The client has not sent " + protocol.NotifyInitialized)
		return nil, false
	}
	pending := make([]question, len(asks))
	for i, ask := range asks {
		pending[i] = r.session.newQuestion()
		defer r.session.questions.Delete(pending[i].id)
		r.tell(protocol.Message{ID: pending[i].id, Method: ask.Method, Params: ask.Params}.Encode())
	}
	round = members{}
	for i, asked := range pending {
		select {
		case response := <-asked.response:
			round[asks[i].Key] = response.Result
			if response.Error != nil {
				round[asks[i].Key] = encode(object{"error": response.Error})
			}
		case <-r.life.Done():
			if len(asked.response) == 0 && r.session.life.Err() == nil {
				r.server.push(r.session, notification(protocol.NotifyCancelled, encode(object{"requestId": asked.id})))
			}
		case <-r.session.input.Done():
			r.abandon()
		}
	}
	return round, r.life.Err() == nil
}

// askByResult takes the answers from the request, or ends it with a result that asks for the rest.
func (r *run) askByResult(asks []Ask) (round members, complete bool) {
	if !takesInput(r.Method) {
		r.refuse(fmt.Errorf("%s cannot ask for input in %s", r.Method, r.revision))
		return nil, false
	}
	type inputRequest struct {
		Method string         `json:"method"`
		Params jsontext.Value `json:"params,omitzero"`
	}
	round, requests := members{}, map[string]inputRequest{}
	for _, ask := range asks {
		if answer, given := r.Given[ask.Key]; given {
			round[ask.Key] = answer
		} else {
			requests[ask.Key] = inputRequest{ask.Method, ask.Params}
		}
	}
	if len(requests) == 0 {
		r.Given = nil
		return round, true
	}
	r.Given = round
	r.answer(object{"resultType": "input_required", "inputRequests": requests, "requestState": r.server.states.seal(r.call, r.position)})
	return nil, false
}

func (a Ask) checkAnswer(answer jsontext.Value) error {
	if a.Unchecked {
		return nil
	}
	if refusal := member(answer, "error", "message"); refusal != nil {
		return fmt.Errorf("the client refused: %s", asText(refusal))
	}
	action, schema := asText(member(answer, "action")), member(a.Params, "requestedSchema")
	switch {
	case a.Method == protocol.MethodListRoots && member(answer, "roots").Kind() != '[':
		return errors.New("it has no roots")
	case a.Method == protocol.MethodCreateMessage &&
		(member(answer, "role") == nil || member(answer, "content") == nil || member(answer, "model") == nil):
		return errors.New("it needs role, content and model")
	case a.Method != protocol.MethodElicit, action == "decline", action == "cancel", action == "accept" && schema == nil:
		return nil
	case action != "accept":
		return errors.New("its action is not accept, decline or cancel")
	}
	form, err := compileSchema(schema)
	if err != nil {
		return err
	}
	filled := member(answer, "content")
	if filled == nil {
		filled = jsontext.Value("{}")
	}
	return validate(form, filled)
}
