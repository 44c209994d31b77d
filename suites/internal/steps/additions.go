package steps

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

func (w *World) repeatWith(text string) error {
	var addition probe.Request
	if err := setParams(&addition, text); err != nil {
		return err
	}
	plain, err := w.oneOfEachThatWorks()
	if err != nil {
		return err
	}
	extended := map[string]namedRequest{}
	var requests []namedRequest
	for i, request := range plain {
		params := withOwnToken(addition.Params, i)
		maps.Copy(params, request.Params)
		request.Params = params
		extended[request.name], requests = request, append(requests, request)
	}
	replies, err := w.askEach(requests)
	var kept []namedReply
	for _, reply := range replies {
		// The server's own code may fail now and then, whatever the request.
		if request := extended[reply.name]; request.MayBeSlow && reply.Result() == nil {
			i := slices.IndexFunc(plain, func(r namedRequest) bool { return r.name == reply.name })
			if again, _ := w.askPatiently(plain[i].Request); again.Result() == nil {
				continue
			}
			if reply.Reply, _ = w.askPatiently(request.Request); reply.Err != nil {
				continue
			}
		}
		kept = append(kept, reply)
	}
	w.keepAll(kept)
	return err
}

// withOwnToken copies params for the nth request, since no two in flight may have the same progress token.
func withOwnToken(params tree.Object, nth int) tree.Object {
	meta := params.Object("_meta")
	switch token := meta.Get(protocol.MetaProgressToken).(type) {
	case string:
		return params.With("_meta", meta.With(protocol.MetaProgressToken, token+strings.Repeat("+", nth)))
	case float64:
		return params.With("_meta", meta.With(protocol.MetaProgressToken, token+float64(1000*nth)))
	}
	return maps.Clone(params)
}

// oneOfEachThatWorks returns a request of each method that has had a result.
func (w *World) oneOfEachThatWorks() (requests []namedRequest, err error) {
	basics, err := w.basics()
	if err != nil {
		return nil, err
	}
	for _, b := range basics {
		requests = append(requests, namedRequest{name: b.Method, Request: b.Request})
	}
	calls, _ := w.workout() // here and below, other rules report what has not worked
	if calls = slices.DeleteFunc(slices.Clone(calls), func(c toolCall) bool { return !c.plain || c.Result() == nil }); len(calls) > 0 {
		call := quickest(calls).request
		requests = slices.Insert(requests, 0, namedRequest{name: call.Method, Request: call}) // it gets the token as written
	}
	for _, use := range []func(*World) error{(*World).getPrompts, (*World).readResources, (*World).completeArguments} {
		user := w.NewWorld(w.ctx)
		_ = use(user)
		if i := slices.IndexFunc(user.replies, func(r namedReply) bool { return completes(r.Reply) }); i >= 0 {
			call := user.replies[i].Exchange.Calls[0]
			requests = append(requests, namedRequest{name: call.Method, Request: probe.Request{Method: call.Method, Params: without(call.Params(), []string{"_meta"}), MayBeSlow: true}})
		}
	}
	return requests, nil
}
