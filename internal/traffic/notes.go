package traffic

import (
	"strings"

	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Notes of a run on a GaveUp entry. They are in the transcript so that an audit judges what the run did.
const (
	// Withdrawn takes the marked exchange, or with no mark the whole session, away from the passive
	// rules: what happened there was owed to the run's own load, or to another request.
	Withdrawn = "withdrawn"
	// Fatal starts the account of how the marked request has ended the server's process.
	Fatal = "fatal: "
)

func (l *Log) giveUp(session *Session, entry transcript.Entry) {
	switch exchange := l.marked[entry.Mark.Call]; {
	case entry.Note == Withdrawn && entry.Mark.Call == 0:
		session.withdrawn = true
	case exchange == nil:
	case entry.Note == Withdrawn:
		exchange.withdrawn = true
	case strings.HasPrefix(entry.Note, Fatal):
		exchange.Fatal = strings.TrimPrefix(entry.Note, Fatal)
	default:
		for _, call := range exchange.Calls {
			call.GaveUp = entry.Note
		}
	}
}

func (e *Exchange) isWithdrawn() bool {
	return e != nil && (e.Origin().withdrawn || e.Session.withdrawn)
}

func (f *Frame) isWithdrawn() bool {
	answersWithdrawn := len(f.Messages) > 0 && f.Messages[0].Answers != nil && f.Messages[0].Answers.Exchange.isWithdrawn()
	return f.Session.withdrawn || f.Exchange.isWithdrawn() || answersWithdrawn
}

// FirstOfEachSession returns an exchange of each session that has had one since that one, which is included.
func (l *Log) FirstOfEachSession(since *Exchange) (first []*Exchange) {
	l.mu.Lock()
	defer l.mu.Unlock()
	seen := map[*Session]bool{}
	for _, e := range l.exchanges {
		if since != nil && e.Seq >= since.Seq && !seen[e.Session] {
			first, seen[e.Session] = append(first, e), true
		}
	}
	return first
}
