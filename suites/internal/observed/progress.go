package observed

import (
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
)

// token is a progress token in a session.
type token struct {
	session *traffic.Session
	id      protocol.ID
}

// ProgressTokenOf returns the progress token of a request, or the zero id.
func ProgressTokenOf(call *traffic.Call) protocol.ID {
	return traffic.IDOf(call.Params().Get("_meta", protocol.MetaProgressToken))
}

func (t *Traffic) findTokenHolders() map[token][]*traffic.Call {
	holders := map[token][]*traffic.Call{}
	for _, call := range t.Calls {
		if key := (token{call.Exchange.Session, ProgressTokenOf(call)}); !key.id.IsZero() {
			holders[key] = append(holders[key], call)
		}
	}
	return holders
}

// RequestOf returns the call that a message answers or reports the progress of, or nil.
func (t *Traffic) RequestOf(m *traffic.Message) (of *traffic.Call) {
	if m.Answers != nil || m.Method != protocol.NotifyProgress {
		return m.Answers
	}
	// A token may be used again. The latest request in flight holds it, or else the latest of all.
	for _, call := range t.tokenHolders()[token{m.Frame.Session, traffic.IDOf(m.Params().Get("progressToken"))}] {
		better := of == nil || of.Exchange != m.Frame.Exchange && (of.AnsweredBefore(m.Frame.Seq) || !call.AnsweredBefore(m.Frame.Seq))
		if call.Exchange.Seq < m.Frame.Seq && better {
			of = call
		}
	}
	return of
}
