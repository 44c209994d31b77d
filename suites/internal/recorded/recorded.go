// Package recorded turns a recording into the traffic that the passive rules read, and finds
// out what a run learns by asking: the transport and the revisions.
package recorded

import (
	"bytes"
	"maps"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// StandIn takes the place of transcript.Redacted while rules read, because the brackets of
// that would break a URI which the server sent whole. A report has to change it back.
const StandIn = "RedactedSecret00"

// Traffic is what a recording holds of one transport.
type Traffic struct {
	Transport features.Transport
	Log       traffic.Log
	Revisions []protocol.Revision
	// Served is set if the server answered some request with a result.
	Served bool
	// Unjudged counts the results in sessions whose handshake is not in the recording.
	Unjudged int
}

// Read returns the traffic of each transport, and an empty one if there is none.
// A Log that maxBytes does not suffice for ends there, with a Refusal.
func Read(recording []transcript.Entry, maxBytes int) (all []*Traffic) {
	byTransport := map[traffic.Transport]*Traffic{}
	for _, entry := range withoutHostsDoing(traffic.Split(recording)) {
		t := byTransport[entry.Session.Transport]
		if t == nil {
			t = &Traffic{Transport: features.Transport(entry.Session.Transport), Log: traffic.Log{MaxBytes: maxBytes}}
			byTransport[entry.Session.Transport] = t
		}
		if bytes.Contains(entry.Data, []byte(transcript.Redacted)) {
			entry.Data = bytes.ReplaceAll(entry.Data, []byte(transcript.Redacted), []byte(StandIn))
		}
		if t.Log.Refusal() == nil {
			t.Log.AddSplit(entry)
		}
	}
	for _, transport := range slices.Sorted(maps.Keys(byTransport)) {
		t := byTransport[transport]
		t.survey()
		all = append(all, t)
	}
	// A client's first try, on a transport that the server turned out not to have, is no traffic of its own.
	idle := func(t *Traffic) bool {
		return !t.Served && t.Unjudged == 0 && t.Revisions == nil && t.Log.Refusal() == nil
	}
	if busy := slices.DeleteFunc(slices.Clone(all), idle); len(busy) > 0 {
		return busy
	}
	return append(all, &Traffic{Transport: features.HTTP})[:1]
}

// use says how much a server did in one revision.
type use int

const (
	unused    use = iota
	attempted     // it said something, but gave no result
	opened        // it accepted a run's handshake, as it does for probes of other revisions
	served
)

func (t *Traffic) survey() {
	for _, message := range t.Log.View("").Messages {
		if message.Result() != nil && !message.Excused() {
			t.Unjudged++
		}
	}
	most := attempted
	for _, revision := range protocol.Revisions() {
		switch u := useOf(t.Log.View(revision), revision); {
		case u > most:
			most, t.Revisions = u, []protocol.Revision{revision}
		case u == most:
			t.Revisions = append(t.Revisions, revision)
		}
	}
	t.Served = most > attempted
	if slices.Equal(t.Revisions, []protocol.Revision{protocol.LatestModern}) {
		t.addClaimed()
	}
}

// addClaimed adds the revisions that discovery lists, and whose handshake failed all the same.
func (t *Traffic) addClaimed() {
	messages := t.Log.View(protocol.LatestModern).Messages
	for _, revision := range protocol.Revisions() {
		claimed := slices.ContainsFunc(messages, func(m *traffic.Message) bool { return lists(m, revision) })
		if !revision.Modern() && claimed && useOf(t.Log.View(revision), revision) == attempted {
			t.Revisions = append(t.Revisions, revision)
		}
	}
	slices.Sort(t.Revisions)
}

func useOf(view *traffic.View, revision protocol.Revision) (most use) {
	// A server of the other era refuses discovery in its own ways, which 2026-07-28 does not govern.
	if !revision.Modern() && slices.ContainsFunc(view.Frames, func(f *traffic.Frame) bool { return !f.Excused() }) {
		most = attempted
	}
	for _, call := range view.Calls {
		if !call.IsRequest() || call.Response.Result() == nil || call.Response.Excused() {
			continue
		}
		switch {
		case call.Method == protocol.MethodDiscover && !lists(call.Response, revision):
			// SDKs answer discovery even while 2026-07-28 is switched off.
		case call.Method == protocol.MethodInitialize && call.Exchange.Request.Mark.Call != 0:
			most = opened
		default:
			return served
		}
	}
	return most
}

func lists(discovery *traffic.Message, revision protocol.Revision) bool {
	return slices.Contains(discovery.Result().Array("supportedVersions"), any(string(revision)))
}
