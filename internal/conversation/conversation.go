// Package conversation tells apart the MCP conversations in a recording, where any number
// of clients and their OAuth traffic may lie on top of each other.
package conversation

import (
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Transport is one of the three, by the name that features and faults give it.
type Transport string

// The transports.
const (
	HTTP  Transport = "http"
	SSE   Transport = "sse"
	Stdio Transport = "stdio"
)

// Conversation is a process, an HTTP session, or one request of 2026-07-28 over HTTP.
type Conversation struct {
	// Conn is a number that no other conversation of the recording has.
	Conn      int
	Transport Transport
	// Probe is set for a client of a run, which says what it meant by its marks.
	Probe bool
	// Headless is set for a session that was opened before the recording began.
	Headless bool

	httpState
}

// Entry is an entry of a transcript, with the Conn of its conversation.
type Entry struct {
	transcript.Entry
	In *Conversation
}

// Split returns the MCP traffic in entries, in order. It leaves out other HTTP exchanges.
func Split(entries []transcript.Entry) (split []Entry) {
	s := splitter{probes: map[int]bool{}, whole: map[int]*Conversation{}, streams: map[int]*exchange{}, sessions: map[string]*Conversation{}}
	for _, entry := range entries {
		s.probes[entry.Conn] = s.probes[entry.Conn] || entry.Mark.Call != 0
	}
	for _, entry := range entries {
		if in := s.place(entry); in != nil {
			entry.Conn = in.Conn
			split = append(split, Entry{entry, in})
		}
	}
	kept := split[:0]
	for _, entry := range split {
		if entry.In.Probe && entry.In.Transport == HTTP && s.probedSSE {
			entry.In.Transport = SSE // a run has one transport, whatever it tried first
		}
		if entry.In.Probe || !entry.In.awaitsEndpoint {
			kept = append(kept, entry)
		}
	}
	return kept
}

type splitter struct {
	all       []*Conversation
	probes    map[int]bool
	probedSSE bool
	whole     map[int]*Conversation // of the conns that are one conversation each
	streams   map[int]*exchange
	sessions  map[string]*Conversation
}

func (s *splitter) begin(transport Transport) *Conversation {
	c := &Conversation{Conn: len(s.all) + 1, Transport: transport}
	s.all = append(s.all, c)
	return c
}

func (s *splitter) place(entry transcript.Entry) *Conversation {
	if entry.Stream != 0 {
		return s.placeHTTP(entry)
	}
	if s.whole[entry.Conn] == nil || entry.Kind == transcript.Started {
		s.whole[entry.Conn] = s.begin(Stdio)
		s.whole[entry.Conn].Probe = s.probes[entry.Conn]
	}
	return s.whole[entry.Conn]
}
