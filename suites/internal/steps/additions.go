package steps

import (
	"maps"
	"slices"

	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// repeatWith sends one request at a time, since no two in flight may have the same progress token.
func (w *World) repeatWith(text string) error {
	var addition probe.Request
	if err := setParams(&addition, text); err != nil {
		return err
	}
	requests, err := w.oneOfEachThatWorks()
	if err != nil {
		return err
	}
	if w.issuesSessions() == nil {
		// The shared session may have ended during all that.
		if err := w.connectAlone(); err != nil {
			return err
		}
	}
	var replies []namedReply
	for _, plain := range requests {
		extended := plain
		extended.Params = maps.Clone(addition.Params)
		maps.Copy(extended.Params, plain.Params)
		got, err := w.askEach([]namedRequest{extended})
		if err != nil {
			return err
		}
		// The server's own code may fail now and then, whatever the request.
		if plain.MayBeSlow && len(got) > 0 && got[0].Result() == nil {
			if again, _ := w.askPatiently(plain.Request); again.Result() == nil {
				continue
			}
			if got, err = w.askEach([]namedRequest{extended}); err != nil {
				return err
			}
		}
		replies = append(replies, got...)
	}
	w.keepAll(replies)
	return nil
}

// oneOfEachThatWorks returns a request of each method that has had a result.
func (w *World) oneOfEachThatWorks() (requests []namedRequest, err error) {
	basics, err := w.basics()
	if err != nil {
		return nil, err
	}
	for _, b := range basics {
		requests = append(requests, namedRequest{b.Method, b.Request})
	}
	calls, _ := w.workout() // here and below, other rules report what has not worked
	if calls = slices.DeleteFunc(slices.Clone(calls), func(c toolCall) bool { return !c.plain || c.Result() == nil }); len(calls) > 0 {
		call := quickest(calls).request
		requests = append(requests, namedRequest{call.Method, call})
	}
	for _, use := range []func(*World) error{(*World).getPrompts, (*World).readResources, (*World).completeArguments} {
		user := w.NewWorld(w.ctx)
		_ = use(user)
		if i := slices.IndexFunc(user.replies, func(r namedReply) bool { return completes(r.Reply) }); i >= 0 {
			call := user.replies[i].Exchange.Calls[0]
			requests = append(requests, namedRequest{call.Method, probe.Request{Method: call.Method, Params: without(call.Params(), []string{"_meta"}), MayBeSlow: true}})
		}
	}
	return requests, nil
}
