package faults

import (
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/protocol"
)

func startupFaults() []Fault {
	lists := calls(protocol.MethodListTools)
	early := func(when callFilter) callFilter {
		return func(c server.Call) bool { return when(c) && !c.Revision.Modern() && !c.Session.Ready.Load() }
	}
	notReady := server.Failure(protocol.CodeInvalidRequest, "Initialization is not complete")
	return []Fault{
		{"start-slow", "start-prompt", onStdio.legacy(), "Takes over 10 seconds to start.",
			readingStdin(func(in io.Reader) io.Reader {
				time.Sleep(10*time.Second + 200*time.Millisecond)
				return in
			})},
		{"handshake-dropped", "handshake-offered", onStdio.from(protocol.Rev20260728), "Speaks only 2026-07-28.", modernOnly},
		{"era-settled-by-discover", "handshake-after-discover", onStdio.from(protocol.Rev20260728), `Takes over a second to answer "server/discover", and refuses "initialize" after it.`,
			settlingOnEra()},
		{"first-list-partial", "first-list-complete", onStdio.legacy(), "Lists no tool at the first request, and announces no change.", listingNothingAtFirst()},
		{"early-set-level-fatal", "early-set-level-survived", inLegacy, `Ends the session, or on stdio exits, at a "logging/setLevel" before notifications/initialized.`,
			intercept(early(calls(protocol.MethodSetLogLevel)), func(c server.Call, _ server.Handler) { c.Session.End() })},
		{"early-list-refused", "list-during-handshake", onOldHTTP, "Refuses tools/list until notifications/initialized has come.", failing(early(lists), notReady)},
		{"ready-after-202", "list-after-handshake", onWeb.legacy(), "Accepts notifications/initialized, and refuses tools/list for 400 ms more.", settlingLate(notReady)},
		{"list-announces-itself", "list-change-real", inLegacy, "Announces a change of the tools whenever they are listed.",
			both(streaming, intercept(func(c server.Call) bool { return lists(c) && !c.Revision.Modern() }, func(c server.Call, next server.Handler) {
				c.Send(server.Notification(protocol.NotifyToolsChanged, jsontext.Value("{}")))
				next(c)
			}))},
		{"call-blocks-ping", "ping-during-call", inLegacy, "Answers no ping while a slow tool is at work.", blockingPings()},
	}
}

func settlingOnEra() mutator {
	var discovered atomic.Bool
	return both(misreading(calls(protocol.MethodDiscover), func(*server.Call) {
		if !discovered.Swap(true) {
			time.Sleep(1100 * time.Millisecond)
		}
	}), failing(func(c server.Call) bool { return c.Method == protocol.MethodInitialize && discovered.Load() },
		server.Failure(protocol.CodeInvalidRequest, "This connection has settled on 2026-07-28")))
}

func listingNothingAtFirst() mutator {
	var loaded atomic.Bool
	return succeedingWith(func(c server.Call) bool {
		return c.Method == protocol.MethodListTools && !c.Revision.Modern() && string(c.Params) == "{}" && !loaded.Swap(true)
	}, object{"tools": []any{}})
}

func settlingLate(refusal *protocol.Error) mutator {
	var initialized sync.Map // time.Time by session
	return both(misreading(calls(protocol.NotifyInitialized), func(c *server.Call) { initialized.Store(c.Session, time.Now()) }),
		failing(func(c server.Call) bool {
			at, known := initialized.Load(c.Session)
			return c.Method == protocol.MethodListTools && known && time.Since(at.(time.Time)) < 400*time.Millisecond
		}, refusal))
}

func blockingPings() mutator {
	var working sync.RWMutex
	return both(intercept(callsTool("wait"), func(c server.Call, next server.Handler) {
		working.RLock()
		defer working.RUnlock()
		time.Sleep(slowToolDelay)
		next(c)
	}), misreading(calls(protocol.MethodPing), func(*server.Call) {
		working.Lock()
		defer working.Unlock()
	}))
}
