package steps

import (
	"errors"
	"net/http"
	"strings"
	"sync"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// The {text} at the end of these phrases is any number of variations: see vary.
func (w *World) sendingSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Shared, "the client sends {string}{text}", func(method, variations string) error {
		return w.sendVaried(probe.Request{Method: method}, variations)
	})
	v.Add(scenario.Shared, "the client sends the notification {string}{text}", w.sendNotification)
	v.Add(scenario.Shared, "the client sends a harmless request{text}", w.sendHarmless)
	v.Add(scenario.Shared, "the client sends a list request{text}", w.sendListRequest)
	v.Add(scenario.Shared, "the client sends a harmless request and each list request{text}", w.sendBasics)
	v.Add(scenario.Working, "the client repeats a request of each method that has worked, adding the params {json}", w.repeatWith)
	for _, verb := range []string{http.MethodGet, http.MethodDelete} {
		v.Add(scenario.Isolated, "the client sends an HTTP "+verb+"{text}", func(variations string) error {
			return w.sendVaried(probe.Request{Verb: verb}, variations)
		})
	}
}

func (w *World) sendNotification(method, variations string) error {
	// The handshake's own notification is the only one that every server has to know.
	return w.sendVaried(probe.Request{Method: method, Notification: true, Negative: !strings.HasSuffix(method, "/initialized")}, variations)
}

func (w *World) sendHarmless(variations string) error {
	request, err := w.harmless()
	if err != nil {
		return err
	}
	w.anyMethod = true
	return w.sendVaried(request, variations)
}

func (w *World) sendListRequest(variations string) error {
	basics, err := w.basics()
	if err != nil {
		return err
	}
	w.anyMethod = true
	return w.sendVaried(basics[min(1, len(basics)-1)].Request, variations)
}

func (w *World) sendVaried(request probe.Request, variations string) error {
	if err := vary(&request, variations); err != nil {
		return err
	}
	return w.send(request)
}

// basic is a request that changes nothing, with the result that this server gives to it.
type basic struct {
	probe.Request
	result tree.Object
}

// basics returns the harmless request, and then the first page of each list that works
// and is light enough to ask for again and again.
func (w *World) basics() ([]basic, error) {
	harmless, err := w.harmless()
	if err != nil {
		return nil, err
	}
	var reading sync.WaitGroup
	for _, method := range w.declaredLists() {
		reading.Go(func() { _, _ = w.list(method) }) // side by side; the outcome is kept for below
	}
	reading.Wait()
	basics := []basic{{Request: harmless}}
	for _, method := range w.declaredLists() {
		l, err := w.list(method)
		if errors.As(err, new(DisturbedError)) {
			return nil, err
		}
		if l == nil || l.pages[0].Result() == nil || l.isHeavy() && method != harmless.Method {
			continue
		}
		if method == harmless.Method {
			basics = nil
		}
		basics = append(basics, basic{l.request, l.pages[0].Result()})
	}
	return basics, nil
}

func (w *World) sendBasics(variations string) error {
	basics, err := w.basics()
	if err != nil {
		return err
	}
	var requests []namedRequest
	for _, b := range basics {
		if err := vary(&b.Request, variations); err != nil {
			return err
		}
		requests = append(requests, namedRequest{name: b.Method, Request: b.Request})
	}
	return w.sendEach(requests)
}
