package clientsteps

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func wireSteps() []definition {
	return []definition{
		awaits("the client has sent exactly: {text}", do1(asText, (*World).expectSequence)),
		checks("the client has not sent {string}", do1(asText, func(w *World, name string) error { return w.expectCount(name, 0) })),
		awaits("the client has sent {string} once", do1(asText, func(w *World, name string) error { return w.awaitCount(name, 1) })),
		awaits("the client has sent {string} {int} times", do2(asText, asInt, (*World).awaitCount)),
		checks("the client has sent {string} nowhere", do1(asText, (*World).expectNowhere)),
		aboutRequest("has the params {json}", asPattern, expectParams),
		aboutRequest("has the header {string}", asHeader, expectHeader),
		aboutRequest("has no header {string}", asText, func(r request, name string) error { return expectNoHeader(r.Header, name) }),
		aboutRequest("got HTTP {int}", asInt, func(r request, status int) error {
			return expectList([]string{strconv.Itoa(r.status)}, strconv.Itoa(status))
		}),
		checks("every request has the header {string}", do1(asHeader, func(w *World, want header) error { return expectHeaderOnAll(w.requests(), want) })),
		checks("every request since the last handshake carries the session id that it issued", do((*World).expectSessionID)),
		checks("no request has the header {string}", do1(asText, func(w *World, name string) (err error) {
			for _, r := range w.requests() {
				err = cmp.Or(err, expectNoHeader(r.Header, name))
			}
			return err
		})),
		checks("no two requests have the same id", do((*World).expectDistinctIDs)),
		checks("the second server was sent no header {string}", do1(asText, (*World).expectNotAtSecondServer)),
		checks("a GET names the last event id", do((*World).expectLastEventID)),
		checks("it has waited {int} ms or more for that", do1(asInt, (*World).expectWait)),
		awaits("the server sees {string} cancelled", do1(asText, func(w *World, method string) error {
			if w.awaitAtServer(func(r fakeserver.Received) bool { return r.Message.Method == method && r.Cancelled }) != nil {
				return scenario.Expected("a cancellation of "+method, "none")
			}
			return nil
		})),
	}
}

// aboutRequest defines a step about the first, second or last request of a name.
func aboutRequest[T any](predicate string, read reader[T], check func(request, T) error) definition {
	return awaits("the {ordinal} {string} "+predicate, func(written *scenario.Written) (func(*World) error, error) {
		ordinal, name := written.Arg(0), written.Arg(1)
		if !slices.Contains([]string{"first", "second", "last"}, ordinal) {
			return nil, scenario.ErrUndefined
		}
		want, err := read(written, 2)
		return func(w *World) error {
			return w.expectOf(ordinal, name, func(r request) error { return check(r, want) })
		}, err
	})
}

func expectParams(r request, expect expectation) error {
	return expect(r.name(), decode(r.message.Params))
}

func (w *World) expectSequence(want string) error {
	return w.eventually(func() error {
		var names []string
		for _, r := range w.requests() {
			names = append(names, r.name())
		}
		return expectList(names, want)
	})
}

func (w *World) awaitCount(name string, want int) error {
	return w.eventually(func() error { return w.expectCount(name, want) })
}

func (w *World) expectCount(name string, want int) error {
	switch got := len(w.requestsNamed(name)); {
	case got == want:
		return nil
	case want == 0:
		return scenario.Expected("no "+name, plaintext.Count(got, "such request"))
	default:
		return scenario.Expected(fmt.Sprintf("%d × %s", want, name), strconv.Itoa(got))
	}
}

func (w *World) expectNowhere(text string) error {
	for _, r := range w.requests() {
		if bytes.Contains(r.Data, []byte(text)) || strings.Contains(fmt.Sprint(r.URL, r.Header), text) {
			return scenario.Expected(fmt.Sprintf("no %q on the wire", text), "it in "+r.name())
		}
	}
	return nil
}

func expectHeader(r request, want header) error {
	if got := r.Header.Values(want.name); !slices.Equal(got, []string{want.value}) {
		return scenario.BrokenError{{Subject: r.name(), Expected: want.String(), Got: cmp.Or(strings.Join(got, ", "), "no such header")}}
	}
	return nil
}

func expectNoHeader(sent http.Header, name string) error {
	if len(sent.Values(name)) > 0 {
		return scenario.Expected("no header "+name, "one")
	}
	return nil
}

func expectHeaderOnAll(requests []request, want header) error {
	if len(requests) == 0 {
		return scenario.Expected("requests with "+want.String(), "no request")
	}
	for _, r := range requests {
		if err := expectHeader(r, want); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) expectSessionID() error {
	all := w.requests()
	for i, r := range slices.Backward(all) {
		if r.name() == protocol.MethodInitialize {
			return expectHeaderOnAll(all[i+1:], header{protocol.HeaderSessionID, r.responseHeader.Get(protocol.HeaderSessionID)})
		}
	}
	return scenario.Expected("a handshake", "none")
}

func (w *World) expectDistinctIDs() error {
	used := map[protocol.ID]bool{}
	for _, r := range w.requests() {
		if !r.message.IsRequest() || r.status >= http.StatusBadRequest { // a refused transport is not the one in use
			continue
		}
		if used[r.message.ID] {
			return scenario.Expected("a new id for "+r.name(), r.message.ID.String()+" again")
		}
		used[r.message.ID] = true
	}
	return nil
}

func (w *World) expectNotAtSecondServer(name string) error {
	received := w.secondServer().Received()
	if len(received) == 0 {
		return scenario.Expected("a request at the second server", "none")
	}
	for _, r := range received {
		if err := expectNoHeader(r.Header, name); err != nil {
			return err
		}
	}
	return nil
}

// resumption returns the first GET that goes on with the reply to a request, if any.
func (w *World) resumption() (get *traffic.Exchange) {
	w.wire.Inspect(func() {
		all := w.wire.Exchanges()
		if at := slices.IndexFunc(all, func(e *traffic.Exchange) bool { return e.Resumes != nil && e.Resumes.Calls != nil }); at >= 0 {
			get = all[at]
		}
	})
	return get
}

// aboutResumption checks the GET that resumes a reply, against the last event with an id ahead of it.
func (w *World) aboutResumption(check func(get transcript.Entry, last *traffic.Frame) error) (err error) {
	get := w.resumption()
	if get == nil {
		return scenario.Expected("a GET that resumes the stream", "none")
	}
	w.wire.Inspect(func() {
		for _, frame := range get.Resumes.Frames {
			if frame.Event != nil && frame.Event.ID != "" {
				err = check(get.Request, frame)
			}
		}
	})
	return err
}

func (w *World) expectLastEventID() error {
	return w.aboutResumption(func(get transcript.Entry, last *traffic.Frame) error {
		return expectHeader(request{Entry: get}, header{protocol.HeaderLastEventID, last.Event.ID})
	})
}

// expectWait has a lower bound only, which no load on the machine can break.
func (w *World) expectWait(ms int) error {
	return w.aboutResumption(func(get transcript.Entry, last *traffic.Frame) error {
		if waited := get.At - last.At; waited < time.Duration(ms)*time.Millisecond {
			return scenario.Expected(fmt.Sprintf("a wait of %d ms", ms), "one of "+waited.Round(time.Millisecond).String())
		}
		return nil
	})
}
