package fakeserver

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

func (k *compiler) entrySteps(at, method string, steps []Step) {
	k.require(!slices.ContainsFunc(steps, func(s Step) bool { return s.Proceed }), at, "only a reaction can proceed")
	k.steps(at, method, steps)
}

func (k *compiler) steps(owner, method string, steps []Step) {
	var progress *Progress
	for i, step := range steps {
		at := fmt.Sprintf("%s.steps[%d]", owner, i)
		switch actions := step.actions(); len(actions) {
		case 0:
			k.require(false, at, "it does nothing; an action cannot be empty, false or zero (one with no settings takes {})")
		case 1:
			k.step(at+"."+actions[0], method, step)
		default:
			k.require(false, at, "a step has one action, and this has %d %v", len(actions), actions)
		}
		if step.Progress != nil {
			k.require(progress == nil || step.Progress.Progress > progress.Progress, at+".progress", "it does not increase")
			progress = step.Progress
		}
	}
}

// actions names the fields that are set.
func (s Step) actions() (names []string) {
	for field, value := range reflect.ValueOf(s).Fields() {
		if !value.IsZero() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	return names
}

func (k *compiler) step(at, method string, s Step) {
	if s.Change != nil {
		k.changes[s.Change] = k.content(at+".", *s.Change)
		return
	}
	if s.Raw != nil {
		k.raw(at, *s.Raw)
		return
	}
	encoded, err := protocol.Marshal(s)
	if err != nil {
		k.require(false, at, "it is not valid JSON: %v", err)
		return
	}
	mapStrings(encoded, func(text string) jsontext.Value {
		k.quotes(at, text)
		return wire.Encode(text)
	})
	oneWay := strings.HasPrefix(method, "notifications/") || method == http.MethodGet || method == http.MethodDelete
	switch {
	case s.Reply != nil, s.Fail != nil:
		k.require(!oneWay, at, "%s has no response", method)
		k.object(at, s.Reply)
		k.expectAnswers(jsonmatch.Lookup(s.Reply, "inputRequests"))
	case s.Text != "":
		k.require(server.TakesInput(method), at, "text cannot answer %s", method)
	case s.Structured != nil:
		k.require(method == protocol.MethodCallTool, at, "structured content cannot answer %s", method)
	case s.StartTask:
		k.require(method == protocol.MethodCallTool, at, "a task cannot answer %s", method)
	case s.Log != nil:
		k.require(slices.Contains(server.LogLevels, s.Log.Level), at+".level", "%q is not one of %v", s.Log.Level, server.LogLevels)
	case s.Notify != nil:
		k.require(s.Notify.Method != "", at, "it has no method")
		k.object(at+".params", s.Notify.Params)
	case s.Ask != nil:
		k.asks(at, s.Ask)
	case s.Update != nil:
		k.require(s.Update.URI != "", at, "it has no uri")
	case s.Status != 0:
		k.require(s.Status >= 200 && s.Status <= 599, at, "%d is not from 200 to 599", s.Status)
	case s.Exit != nil:
		k.require(*s.Exit >= 0 && *s.Exit <= 255, at, "%d is not from 0 to 255", *s.Exit)
	case s.Header != nil:
		for _, name := range slices.Sorted(maps.Keys(s.Header)) {
			k.require(name != "" && !strings.ContainsAny(name, ": \r\n"), at, "%q is not the name of a header", name)
		}
	default:
		k.require(s.Delay >= 0 && (s.CloseStream == nil || s.CloseStream.Retry >= 0), at, "the time is negative")
	}
}

func (k *compiler) asks(owner string, asks []Ask) {
	k.require(len(asks) > 0, owner, "it asks for nothing")
	for i, ask := range asks {
		at := fmt.Sprintf("%s[%d]", owner, i)
		repeated := slices.ContainsFunc(asks[:i], func(other Ask) bool { return other.Key == ask.Key })
		k.require(ask.Key != "" && !repeated, at+".key", "each ask of a round needs a key of its own")
		k.answerKeys = append(k.answerKeys, ask.Key)
		k.object(at+".params", ask.Params)
		switch ask.Method {
		case protocol.MethodPing, protocol.MethodListRoots:
		case protocol.MethodCreateMessage, protocol.MethodElicit:
			k.require(ask.Unchecked || len(ask.Params) > 0, at, "%s needs params", ask.Method)
		default:
			k.require(ask.Unchecked && ask.Method != "", at+".method", "a client cannot be asked for %q", ask.Method)
		}
	}
}

func (k *compiler) raw(at string, raw Raw) {
	k.require(raw.Size >= 0 && raw.Pause >= 0, at, "its size or pause is negative")
	for i, chunk := range raw.Chunks {
		if at := fmt.Sprintf("%s.chunks[%d]", at, i); raw.Base64 {
			_, err := base64.StdEncoding.DecodeString(chunk)
			k.noError(at, err)
		} else {
			k.quotes(at, chunk)
		}
	}
}

type answerQuote struct{ at, key string }

func (k *compiler) quotes(at, text string) {
	roots := []string{"id", "params", "arguments", "answers"}
	for _, quote := range quotePattern.FindAllString(text, -1) {
		if quote == escapedQuote {
			continue
		}
		path, _, _ := parseQuote(quote)
		k.require(slices.Contains(roots, path[0]), at, "%s does not start with one of %v", quote, roots)
		if path[0] == "answers" && len(path) > 1 {
			k.answerQuotes = append(k.answerQuotes, answerQuote{at, path[1]})
		}
	}
	k.require(!strings.Contains(quotePattern.ReplaceAllString(text, " "), "${"), at, "a ${ is not closed; write $${ for a plain one")
}

func (k *compiler) expectAnswers(byKey jsontext.Value) {
	var answers members
	_ = protocol.Unmarshal(byKey, &answers) // what is no object has no keys
	k.answerKeys = slices.AppendSeq(k.answerKeys, maps.Keys(answers))
}

// quotedAnswers comes last, since a reaction can quote what any other steps asked for.
func (k *compiler) quotedAnswers() {
	slices.Sort(k.answerKeys)
	for _, quote := range k.answerQuotes {
		_, asked := slices.BinarySearch(k.answerKeys, quote.key)
		k.require(asked, quote.at, "it quotes the answer %q, and no ask has that key", quote.key)
	}
}
