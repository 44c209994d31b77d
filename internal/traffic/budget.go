package traffic

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Why a Log takes no more of the server's output.
var (
	ErrFlood   = errors.New("the server has sent more than the run can hold")
	ErrTooDeep = fmt.Errorf("the server has sent JSON that is nested more than %d deep", maxDepth)
)

// maxDepth is the limit of the JSON decoder.
const maxDepth = 10_000

// weigh estimates the memory that a piece of output takes once it is parsed, without parsing it:
// a megabyte of "{}," takes fifty times that of a megabyte of text.
func weigh(data []byte) (bytes, depth int) {
	const perFrame, perValue, perContainer = 400, 50, 250
	bytes = perFrame + 2*len(data)
	for i, level := 0, 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case ',', '\n':
			bytes += perValue
		case '{', '[':
			bytes += perContainer
			level++
			depth = max(depth, level)
		case '}', ']':
			level--
		}
	}
	return bytes, depth
}

// admit counts output against MaxBytes, and reports whether the log still takes it.
func (l *Log) admit(session *Session, data []byte) bool {
	if l.refusal != nil || l.MaxBytes == 0 {
		return l.refusal == nil
	}
	weight, depth := weigh(data)
	switch {
	case depth > maxDepth:
		l.refusal = ErrTooDeep
	case l.weight+weight > l.MaxBytes:
		l.refusal = ErrFlood
	default:
		l.weight, session.weight = l.weight+weight, session.weight+weight
	}
	return l.refusal == nil
}

// Refusal returns why the log has stopped taking output, if it has.
func (l *Log) Refusal() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.refusal
}

// Crowded reports whether work that a run can do without should be left out.
func (l *Log) Crowded() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.MaxBytes > 0 && l.weight > l.MaxBytes/2
}

// Release forgets the traffic of a revision whose clients have all ended.
func (l *Log) Release(revision protocol.Revision) {
	l.mu.Lock()
	defer l.mu.Unlock()
	done := func(session *Session) bool {
		if session.Revision != revision {
			return false
		}
		l.weight, session.weight = l.weight-session.weight, 0
		return true
	}
	l.exchanges = slices.DeleteFunc(l.exchanges, func(e *Exchange) bool { return done(e.Session) })
	l.frames = slices.DeleteFunc(l.frames, func(f *Frame) bool { return done(f.Session) })
	maps.DeleteFunc(l.streams, func(_ int, e *Exchange) bool { return done(e.Session) })
	maps.DeleteFunc(l.marked, func(_ int, e *Exchange) bool { return done(e.Session) })
	maps.DeleteFunc(l.tasks, func(_ taskKey, t *Task) bool { return done(t.Call.Exchange.Session) })
	l.router.forget(done)
}

// Forget lets go of what a session has set aside before seq, so that it may go on for any time.
func (l *Log) Forget(session *Session, seq int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if session.asideFrom == 0 {
		return
	}
	gone := func(e *Exchange) bool { return e.Session == session && e.Seq < seq && e.isAside() }
	goneCall := func(c *Call) bool { return gone(c.Exchange) }
	goneFrame := func(f *Frame) bool { return f.Session == session && f.Seq < seq && f.isAside() }
	l.exchanges, session.Calls = slices.DeleteFunc(l.exchanges, gone), slices.DeleteFunc(session.Calls, goneCall)
	l.frames, session.frames = slices.DeleteFunc(l.frames, goneFrame), slices.DeleteFunc(session.frames, goneFrame)
	session.strays = slices.DeleteFunc(session.strays, func(m *Message) bool { return goneFrame(m.Frame) })
	for stream, e := range l.streams {
		if e.Session == session && e.Request.Method == http.MethodGet {
			e.Frames = slices.DeleteFunc(e.Frames, goneFrame)
		} else if gone(e) && e.Ended != "" {
			delete(l.streams, stream)
			delete(l.router.streams, stream)
		}
	}
	maps.DeleteFunc(l.marked, func(_ int, e *Exchange) bool { return gone(e) })
	maps.DeleteFunc(l.tasks, func(_ taskKey, t *Task) bool { return goneCall(t.Call) })
	maps.DeleteFunc(session.byID, func(_ protocol.ID, c *Call) bool { return goneCall(c) })
	maps.DeleteFunc(session.asked, func(_ protocol.ID, m *Message) bool { return goneFrame(m.Frame) })
	maps.DeleteFunc(session.byEvent, func(_ string, e *Exchange) bool { return gone(e) || e.Request.Method == http.MethodGet })
	l.weight, session.weight = l.weight-session.weight+session.keptWeight, session.keptWeight
}

// AsideBytes estimates the memory that [Log.Forget] would free. Call it inside Inspect.
func (s *Session) AsideBytes() int { return s.weight - s.keptWeight }

// abridge lets go of the bulk of a request that is oversized on purpose. Evidence shows only its start.
func (e *Exchange) abridge() {
	const kept = ReadAhead
	if !e.Negative() || len(e.Request.Data) <= 4*kept || len(e.Calls) != 1 {
		return
	}
	e.Request.Data = slices.Clone(e.Request.Data[:kept])
	maps.DeleteFunc(e.Calls[0].Params().Object("_meta"), func(_ string, value any) bool {
		text, _ := value.(string)
		return len(text) > kept
	})
}
