// Package conduct judges a client by what it has sent. It defines the steps of the client's passive rules.
package conduct

import (
	"bytes"
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Talk is what the clients of one transcript have sent in one revision and on one transport, in order.
type Talk struct {
	Transport features.Transport
	Revision  protocol.Revision
	Exchanges []*traffic.Exchange
}

// Read returns the talks of a transcript, by transport and then by revision. A legacy session that names no
// revision is taken for one of assumed. The error says that only the start fits in maxBytes.
func Read(entries []transcript.Entry, assumed protocol.Revision, maxBytes int) ([]Talk, error) {
	log := traffic.Log{MaxBytes: maxBytes}
	for _, entry := range traffic.SplitClients(entries) {
		if log.Refusal() == nil && !entry.Session.Probe { // a run sends garbage on purpose
			add(&log, entry)
		}
	}
	type key struct {
		transport features.Transport
		revision  protocol.Revision
	}
	talks, settled := map[key][]*traffic.Exchange{}, map[*traffic.Session]protocol.Revision{}
	for _, e := range log.Exchanges() {
		at := key{features.Transport(e.Session.Transport), revisionOf(e, settled, assumed)}
		talks[at] = append(talks[at], e)
	}
	var all []Talk
	for _, at := range slices.SortedFunc(maps.Keys(talks), func(a, b key) int {
		return cmp.Or(cmp.Compare(a.transport, b.transport), cmp.Compare(a.revision, b.revision))
	}) {
		all = append(all, Talk{at.transport, at.revision, talks[at]})
	}
	return all, log.Refusal()
}

// add also makes an exchange of a last message that lacks its newline, for which a log would wait.
func add(log *traffic.Log, entry traffic.Entry) {
	line := entry.Data
	if entry.Kind != transcript.Sent || bytes.HasSuffix(line, []byte("\n")) || !jsontext.Value(line).IsValid() {
		log.AddSplit(entry)
		return
	}
	entry.Data = append(slices.Clip(line), '\n')
	log.AddSplit(entry)
	exchanges := log.Exchanges()
	exchanges[len(exchanges)-1].Request.Data = line
}

// revisionOf tells a probe for 2026-07-28 from the legacy session that follows it in one process.
// settled holds the revision that each session has come to so far.
func revisionOf(e *traffic.Exchange, settled map[*traffic.Session]protocol.Revision, assumed protocol.Revision) protocol.Revision {
	legacy := assumed
	for _, named := range []protocol.Revision{protocol.Revision(e.Request.Header.Get(protocol.HeaderProtocolVersion)), e.Session.Revision} {
		if named.Known() && !named.Modern() {
			legacy = named
		}
	}
	switch {
	case e.Name() == protocol.MethodInitialize:
		settled[e.Session] = legacy
	case settled[e.Session] == "" && namesModern(e):
		if len(e.Calls) > 0 && e.Calls[0].Response.Result() != nil {
			settled[e.Session] = protocol.LatestModern
		}
		return protocol.LatestModern
	}
	return cmp.Or(settled[e.Session], legacy)
}

func namesModern(e *traffic.Exchange) bool {
	isModern := func(c *traffic.Call) bool {
		c = cmp.Or(cancelledBy(c), c)
		return c.Method == protocol.MethodDiscover || c.Params().Has("_meta", protocol.MetaProtocolVersion)
	}
	header := e.Request.Header
	return header.Get(protocol.HeaderSessionID) == "" && (protocol.Revision(header.Get(protocol.HeaderProtocolVersion)).Modern() || slices.ContainsFunc(e.Calls, isModern))
}

// cancelledBy returns the earlier request that a cancellation names, and otherwise nil.
func cancelledBy(c *traffic.Call) *traffic.Call {
	if c.Method != protocol.NotifyCancelled {
		return nil
	}
	for _, earlier := range slices.Backward(c.Exchange.Session.Calls) {
		if earlier.Exchange.Seq < c.Exchange.Seq && earlier.IsRequest() && earlier.ID == traffic.IDOf(c.Params().Get("requestId")) {
			return earlier
		}
	}
	return nil
}

// Calls returns the messages of the talk.
func (t Talk) Calls() (calls []*traffic.Call) {
	for _, e := range t.Exchanges {
		calls = append(calls, e.Calls...)
	}
	return calls
}

// IsServed reports whether some request has got a result.
func (t Talk) IsServed() bool {
	return slices.ContainsFunc(t.Calls(), func(c *traffic.Call) bool { return c.Response.Result() != nil })
}

// Identity returns the name and the version that the first client gives itself, or "".
func (t Talk) Identity() string {
	for _, c := range t.Calls() {
		for _, info := range []tree.Object{c.Params().Object("clientInfo"), c.Params().Object("_meta", protocol.MetaClientInfo)} {
			if info.Text("name") != "" {
				return strings.TrimSpace(info.Text("name") + " " + info.Text("version"))
			}
		}
	}
	return ""
}

// session is the part of a talk that one connection holds.
type session []*traffic.Exchange

func (t Talk) sessions() (all []session) {
	index := map[*traffic.Session]int{}
	for _, e := range t.Exchanges {
		if _, known := index[e.Session]; !known {
			index[e.Session], all = len(all), append(all, nil)
		}
		all[index[e.Session]] = append(all[index[e.Session]], e)
	}
	return all
}

func (s session) calls() []*traffic.Call { return Talk{Exchanges: s}.Calls() }

// handshake returns the initialize that the server has accepted in a revision that exists, and what the client sent after it.
func (s session) handshake() (*traffic.Call, session) {
	for i, e := range s {
		if e.Name() == protocol.MethodInitialize && negotiatedBy(e.Calls[0]).Known() {
			return e.Calls[0], s[i+1:]
		}
	}
	return nil, nil
}

func negotiatedBy(initialize *traffic.Call) protocol.Revision {
	return protocol.Revision(initialize.Response.Result().Text("protocolVersion"))
}

// wasTurnedAway holds for what the server has not looked at, so that a client may send it again.
func wasTurnedAway(e *traffic.Exchange) bool { return e.Status >= http.StatusMultipleChoices }
