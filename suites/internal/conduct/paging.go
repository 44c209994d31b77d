package conduct

import (
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
)

func pagingSteps() []definition {
	return []definition{
		step("each list that has pages was read to its last one", "no list had a second page", judgeLastPages),
		step("each cursor is one that the server gave", "the client sent no cursor", judgeCursors),
	}
}

func isList(c *traffic.Call) bool { return c.IsRequest() && strings.HasSuffix(c.Method, "/list") }

// judgeLastPages asks for one whole reading of each client, since a caller may stop when it has found what it wants.
func judgeLastPages(t Talk, saw *sightings) {
	if t.Transport == features.HTTP && t.Revision.Modern() { // nothing tells its clients apart
		judgeReadings(t.Calls(), saw)
		return
	}
	for _, s := range t.sessions() {
		judgeReadings(s.calls(), saw)
	}
}

func judgeReadings(calls []*traffic.Call, saw *sightings) {
	var methods []string
	unfinished, finished := map[string]*traffic.Call{}, map[string]bool{}
	for _, c := range calls {
		if !isList(c) {
			continue
		}
		if c.Response.Result().Text("nextCursor") != "" {
			if unfinished[c.Method] == nil {
				methods = append(methods, c.Method)
			}
			unfinished[c.Method] = c
		} else if c.Params().Text("cursor") != "" {
			finished[c.Method] = true // or the server has refused the page
		}
	}
	for _, method := range methods {
		saw.expect(finished[method], unfinished[method], flaw.Missing.In(method), "a request for the page that nextCursor names", "none")
	}
}

func judgeCursors(t Talk, saw *sightings) {
	listed, given := map[string]bool{}, map[[2]string]bool{}
	for _, c := range t.Calls() {
		if !isList(c) {
			continue
		}
		// The cursor of a first request may be from before the recording.
		if cursor, sent := c.Params().LookupText("cursor"); sent && (listed[c.Method] || cursor == "") {
			saw.expect(given[[2]string{c.Method, cursor}], c, flaw.WrongValue.In(c.Method), "a nextCursor of the server, unchanged", strconv.Quote(cursor))
		}
		if next, found := c.Response.Result().LookupText("nextCursor"); found {
			given[[2]string{c.Method, next}] = true
		}
		listed[c.Method] = true
	}
}
