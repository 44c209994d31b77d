package steps

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) corsSteps(v *scenario.Vocabulary) {
	var origin string
	v.Add(scenario.Shared, "the server allows cross-origin requests from {string}", func(from string) error {
		origin = from
		return w.preflight(origin)
	})
	v.Add(scenario.Shared, "it allows every header that a client of this revision sends", func() error {
		return listsHeaders(w.reply, "Access-Control-Allow-Headers", w.browserHeaders())
	})
	v.Add(scenario.Isolated, "it exposes the session id, if it issues one", func() error { return w.exposesSessionID(origin) })
}

func (w *World) browserHeaders() []string {
	names := []string{"content-type"}
	if w.Opening.Header.Get(protocol.HeaderSessionID) != "" && !w.Revision.Modern() {
		names = append(names, "mcp-session-id")
	}
	if w.Revision >= protocol.Rev20250618 {
		names = append(names, "mcp-protocol-version")
	}
	if w.Revision.Modern() {
		names = append(names, "mcp-method", "mcp-name")
	}
	return names
}

func (w *World) preflight(origin string) error {
	request := probe.Request{Verb: http.MethodOptions, Negative: true}
	setHeader(&request, "Origin", origin)
	setHeader(&request, "Access-Control-Request-Method", http.MethodPost)
	setHeader(&request, "Access-Control-Request-Headers", strings.Join(w.browserHeaders(), ","))
	if err := w.send(request); err != nil {
		return err
	}
	return given(w.reply.Status/100 == 2 && w.reply.Header.Get("Access-Control-Allow-Origin") != "", "the server has CORS off")
}

func listsHeaders(reply probe.Reply, list string, names []string) error {
	listed := strings.FieldsFunc(strings.ToLower(strings.Join(reply.Header.Values(list), ",")), func(r rune) bool { return r == ',' || r == ' ' })
	missing := slices.DeleteFunc(names, func(name string) bool { return slices.Contains(listed, name) || slices.Contains(listed, "*") })
	if len(missing) == 0 {
		return nil
	}
	var broken scenario.BrokenError
	for _, name := range missing {
		broken = append(broken, scenario.Finding(flaw.Missing.Of(list).Of(name), strings.Join(missing, ", ")+" in "+list, fmt.Sprintf("%q", reply.Header.Get(list))))
	}
	return broken
}

func (w *World) exposesSessionID(origin string) error {
	client, err := w.currentClient()
	if err != nil || client.SessionID() == "" {
		return err
	}
	request := client.Initialize()
	setHeader(&request, "Origin", origin)
	request.Negative = true
	reply, err := w.askAsNewcomerIfOpening(request)
	if w.keep(reply); err != nil || reply.Result() == nil {
		return err
	}
	return listsHeaders(reply, "Access-Control-Expose-Headers", []string{"mcp-session-id"})
}
