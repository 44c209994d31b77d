package faults

import (
	"bytes"
	"cmp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// takeEchoTime is the 100 ms of the tool "echo" under the faults that need a request to be at work.
// It goes in steps, so that a busy machine cannot pause the process once and use it all up.
func takeEchoTime() {
	for range 5 {
		time.Sleep(20 * time.Millisecond)
	}
}

func callsEcho(c server.Call) bool {
	return c.Method == protocol.MethodCallTool && c.Subject() == "echo"
}

func overlapFaults() []Fault {
	return []Fault{
		{"pings-end-after-call", "call-survived", inLegacy,
			"Answers no ping in a session in which a tool has been called with a progress token.",
			ignoringPingsAfterCall()},
		{"pings-dropped-while-busy", "calls-concurrent", onOldHTTP,
			`Drops a ping that comes while the tool "echo" is at work, which takes 100 ms.`,
			droppingWhileBusy()},
		{"arguments-shared-by-calls", "calls-concurrent", anywhere,
			`Keeps the arguments of the tool "echo" in one variable while it is at work, which takes 100 ms.`,
			sharingArguments(func(server.Call) protocol.ID { return protocol.ID{} })},
		{"arguments-of-first-call", "calls-concurrent", anywhere,
			`Gives a call of the tool "echo" the arguments of one that is still at work, which takes 100 ms.`,
			joiningCallAtWork()},
		{"arguments-kept-by-id", "calls-isolated", onWeb,
			`Keeps the arguments of the tool "echo" by request id alone while it is at work, which takes 100 ms.`,
			sharingArguments(func(c server.Call) protocol.ID { return c.ID })},
		{"id-in-flight-refused", "calls-isolated", onWeb,
			`Refuses a call of the tool "echo" while one of any client has the same id, which takes 100 ms.`,
			refusingIDsInFlight()},
	}
}

// dropping leaves a request unanswered. On HTTP its stream just ends, with no event id to resume from.
func dropping(when callFilter) mutator {
	return both(streaming, intercept(when, func(c server.Call, _ server.Handler) {
		if c.Transport == server.ViaHTTP {
			c.Link.Raw(nil)
		}
	}))
}

func ignoringPingsAfterCall() mutator {
	var called sync.Map // of sessions
	return dropping(func(c server.Call) bool {
		// The text of a token keeps the fault to the session in which a run calls each tool first.
		if c.Method == protocol.MethodCallTool && strings.HasPrefix(c.Meta.ProgressToken.String(), `"call-`) {
			called.Store(c.Session, true)
		}
		_, stuck := called.Load(c.Session)
		return stuck && c.Method == protocol.MethodPing
	})
}

func droppingWhileBusy() mutator {
	var busy sync.Map // of the calls' sessions, by their ids
	return both(
		intercept(callsEcho, func(c server.Call, next server.Handler) {
			busy.Store(c.ID, c.Session)
			takeEchoTime()
			busy.Delete(c.ID)
			next(c)
		}),
		dropping(func(c server.Call) (found bool) {
			for _, session := range busy.Range {
				found = found || session == c.Session
			}
			return found && c.Method == protocol.MethodPing
		}))
}

// sharingArguments acts like a server that keeps the text to echo under a key, where a later call overwrites it.
func sharingArguments(keyOf func(server.Call) protocol.ID) mutator {
	var latest sync.Map // of texts as JSON
	return intercept(callsEcho, func(c server.Call, next server.Handler) {
		own := jsonmatch.Lookup(c.Params, "arguments", "text")
		if own.Kind() == '"' {
			latest.Store(keyOf(c), own)
			takeEchoTime()
			text, _ := latest.Load(keyOf(c))
			c.Params = withText(c.Params, own, text.(jsontext.Value))
		}
		next(c)
	})
}

// joiningCallAtWork acts like a server that merges calls by the name of their tool alone.
func joiningCallAtWork() mutator {
	var atWork atomic.Pointer[jsontext.Value]
	return intercept(callsEcho, func(c server.Call, next server.Handler) {
		own := jsonmatch.Lookup(c.Params, "arguments", "text")
		if own.Kind() == '"' {
			atWork.CompareAndSwap(nil, &own)
			text := cmp.Or(atWork.Load(), &own)
			takeEchoTime()
			atWork.CompareAndSwap(&own, nil)
			c.Params = withText(c.Params, own, *text)
		}
		next(c)
	})
}

func withText(params []byte, old, text jsontext.Value) []byte {
	return bytes.Replace(params, append([]byte(`"text":`), old...), append([]byte(`"text":`), text...), 1)
}

func refusingIDsInFlight() mutator {
	var inFlight sync.Map // of ids
	return intercept(callsEcho, func(c server.Call, next server.Handler) {
		if _, taken := inFlight.LoadOrStore(c.ID, true); taken {
			c.Fail(server.Failure(protocol.CodeInvalidRequest, "Duplicate request id"))
			return
		}
		takeEchoTime()
		inFlight.Delete(c.ID)
		next(c)
	})
}
