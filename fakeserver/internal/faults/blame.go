package faults

import (
	"bytes"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/protocol"
)

// blameFaults are those that a run could easily lay at the door of other rules.
func blameFaults() []Fault {
	return []Fault{
		{"ids-crossed", "requests-concurrent", inLegacy,
			"Swaps the ids of a ping and a tools/list that it works on at the same time.",
			crossingIDs()},
		{"garbage-logged-undeclared", "logging-declared", onStdio,
			"Declares no logging, and logs nothing but that a line was not JSON.",
			both(undeclaring("logging"), reframingLines(logOnlyGarbage))},
		{"exit-after-reply", "request-answered", onStdio,
			"Exits as soon as it has answered a call of the tool motto.",
			intercept(func(c server.Call) bool {
				return c.Method == protocol.MethodCallTool && bytes.Contains(c.Params, []byte(`"motto"`))
			}, func(c server.Call, next server.Handler) {
				next(c)
				c.Session.End()
			})},
	}
}

func crossingIDs() mutator {
	var mu sync.Mutex
	waiting := map[*server.Session][]server.Call{}
	quick := func(c server.Call) bool {
		return c.IsRequest() && (c.Method == protocol.MethodPing || c.Method == protocol.MethodListTools)
	}
	return both(
		rewrite(quick, func(c server.Call, message object) {
			mu.Lock()
			defer mu.Unlock()
			if open := waiting[c.Session]; len(open) > 0 && message["method"] == nil {
				i := max(0, slices.IndexFunc(open, func(other server.Call) bool { return other.Method != c.Method }))
				message["id"] = open[i].ID
				waiting[c.Session] = slices.Delete(open, i, i+1)
			}
		}),
		intercept(quick, func(c server.Call, next server.Handler) {
			mu.Lock()
			waiting[c.Session] = append(waiting[c.Session], c)
			mu.Unlock()
			time.Sleep(20 * time.Millisecond) // the work, during which the next request comes
			next(c)
		}),
	)
}

func logOnlyGarbage(_ int, line []byte) []byte {
	switch {
	case bytes.Contains(line, []byte(protocol.NotifyLog)):
		return nil
	case bytes.Contains(line, []byte(`"code":`+strconv.Itoa(protocol.CodeParseError))):
		return []byte(`{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"error","data":"Internal Server Error"}}` + "\n")
	}
	return line
}
