package steps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) resourceSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Working, "the client reads the listed resources", w.readResources)
	v.Add(scenario.Shared, "the contents of each have its URI, or one below it", w.contentsMatchURI)
	v.Add(scenario.Shared, "the client reads a resource that nothing listed matches, in a scheme of its own", func() error {
		return w.readUnknown(unknownURI)
	})
	v.Add(scenario.Working, "the client reads a resource that nothing listed matches, beside a listed one", w.readUnknownNeighbour)
	v.Add(scenario.Shared, "the client subscribes to a listed resource, and unsubscribes", w.subscribeBriefly)
}

const (
	unknownURI    = "mcp-conform://unknown.invalid/resource"
	unknownSuffix = "-mcp-conform-missing"
)

func readRequest(uri string) probe.Request {
	return probe.Request{Method: protocol.MethodReadResource, Params: tree.Object{"uri": uri}, MayBeSlow: true}
}

// maxResourceBytes is the largest declared size of a resource that a run downloads.
const maxResourceBytes = 4 << 20

func (w *World) readResources() error {
	listed, err := w.entriesOf(protocol.MethodListResources)
	if err != nil {
		return err
	}
	w.listenPlainly()
	var requests []namedRequest
	for _, e := range w.sample(listed.entries, "resources") {
		// Clients fetch web addresses themselves, so the server need not serve them.
		if size, _ := e.Get("size").(float64); e.hasID && size <= maxResourceBytes && !strings.HasPrefix(e.id, "https://") {
			requests = append(requests, namedRequest{name: e.subject, Request: readRequest(e.id)})
		}
	}
	_, _ = once(w.Exam, "template reads", func() ([]namedReply, error) { return w.askEach(w.templateReads()) }) // for the passive rules
	if requests == nil {
		return scenario.Skip("the server lists no resource")
	}
	return w.sendEachOnce("resource reads", requests)
}

// templateReads fills each variable with the user's value, or with "1". That may name nothing, so any error is fine.
func (w *World) templateReads() (requests []namedRequest) {
	isNamed := keyOf(w.Hints.TemplateVariables)
	for _, e := range w.NewWorld(w.ctx).sampleWith(w.entriesIfAny(protocol.MethodListResourceTemplates), "templates", isNamed) {
		template, err := uritemplate.New(e.id)
		if err != nil || strings.HasPrefix(e.id, "http") && !isNamed(e.id) {
			continue
		}
		values := uritemplate.Values{}
		for _, name := range template.Varnames() {
			values.Set(name, uritemplate.String("1"))
		}
		for name, value := range w.Hints.TemplateVariables[e.id] {
			values.Set(name, uritemplate.String(value))
		}
		if uri, err := template.Expand(values); err == nil && strings.Contains(uri, ":") {
			requests = append(requests, namedRequest{name: e.subject, Request: readRequest(uri)})
		}
	}
	return requests
}

func (w *World) contentsMatchURI() error {
	var t tally
	for _, reply := range w.replies {
		asked, contents := reply.Exchange.Calls[0].Params().Text("uri"), reply.Result().Objects("contents")
		if !slices.ContainsFunc(contents, hasURI) {
			continue
		}
		if t.seeSubject(reply.name); !slices.ContainsFunc(contents, func(item tree.Object) bool { return isAtOrBelow(item.Text("uri"), asked) }) {
			t.add(reply.Exchange, flaw.WrongValue.At("$.result.contents[*].uri").In(reply.name), "contents with that URI", "contents of "+contents[0].Describe("uri"))
		}
	}
	return w.conclude(t, "no resource could be read")
}

func hasURI(item tree.Object) bool {
	_, found := item.LookupText("uri")
	return found
}

// isAtOrBelow takes a path, a query or a fragment for a part of the resource, and a longer name for another one.
func isAtOrBelow(uri, parent string) bool {
	rest, found := strings.CutPrefix(strings.ToLower(uri), strings.ToLower(strings.TrimSuffix(parent, "/")))
	return found && (rest == "" || strings.ContainsAny(rest[:1], "/?#"))
}

// mayExpandTo goes by what stands before the template's first variable.
func mayExpandTo(template, uri string) bool {
	literal, _, varies := strings.Cut(template, "{")
	return uri == literal || varies && strings.HasPrefix(uri, literal)
}

func (w *World) readUnknown(uri string) error {
	for _, e := range w.entriesIfAny(protocol.MethodListResourceTemplates) {
		if mayExpandTo(e.id, uri) {
			return scenario.Skip("a template may match the URI")
		}
	}
	request := readRequest(uri)
	request.MayBeSlow = false
	return w.send(request)
}

func (w *World) readUnknownNeighbour() error {
	neighbour, found := w.firstNamed(protocol.MethodListResources)
	if !found || strings.HasPrefix(neighbour.id, "http") {
		return cmp.Or(w.listFailure(protocol.MethodListResources), scenario.Skip("the server lists no resource"))
	}
	if err := w.readUnknown(neighbour.id + unknownSuffix); err != nil {
		return err
	}
	return given(len(w.reply.Result().Array("contents")) == 0, "the server has resources that it does not list")
}

func (w *World) subscribeBriefly() error {
	listed, err := w.entriesOf(protocol.MethodListResources)
	if err != nil {
		return err
	}
	if len(listed.entries) == 0 {
		return scenario.Skip("the server lists no resource")
	}
	w.listenPlainly()
	for _, method := range []string{protocol.MethodSubscribe, protocol.MethodUnsubscribe} {
		if err := w.send(probe.Request{Method: method, Params: tree.Object{"uri": listed.entries[0].id}}); err != nil {
			return err
		}
		w.replies = append(w.replies, namedReply{name: method, Reply: w.reply})
	}
	return nil
}
