package messages

import (
	"net/http"
	"time"

	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// heat is one request that takes a while, and others that are sent while it runs.
type heat struct {
	lead   *work
	rivals []*work
	// twoClients has a second client send the rivals. With sameID, there is one, and it has the id of the lead.
	twoClients, sameID bool
}

func (h heat) works() []*work { return append([]*work{h.lead}, h.rivals...) }

// afresh returns the heat with nothing known of its results, since one that was learned in a heat may be another's.
func (h heat) afresh() heat {
	var works []*work
	for _, w := range h.works() {
		works = append(works, &work{Request: w.Request, name: w.name, took: w.took, untried: w.untried})
	}
	h.lead, h.rivals = works[0], works[1:]
	return h
}

// clients are the two that a heat may use.
type clients struct{ first, second *probe.Client }

func (h heat) senderOf(nth int, both clients) *probe.Client {
	if h.twoClients && nth > 0 {
		return both.second
	}
	return both.first
}

// inTurn is how long the heat takes on a server that works on one request at a time.
func (h heat) inTurn() (total time.Duration) {
	for _, w := range h.works() {
		total += w.took
	}
	return total
}

// run returns the replies in the order of works.
func (h heat) run(c *judge.Case, both clients, limit time.Duration) (replies []probe.Reply) {
	const longestHeadStart = 20 * time.Millisecond
	var flight []*probe.Pending
	began := time.Now()
	for i, w := range h.works() {
		request := w.Request
		// A quick rival could be over before the lead has arrived. One that takes as long goes at once.
		time.Sleep(min((h.lead.took-w.took)/4, longestHeadStart) - time.Since(began))
		if h.sameID && i > 0 {
			request.ID = flight[0].Request.ID
		}
		flight = append(flight, start(c, h.senderOf(i, both), request))
	}
	deadline := time.Now().Add(limit)
	for _, pending := range flight {
		replies = append(replies, finish(c, pending, deadline))
	}
	return replies
}

// mishap is what has become of a request in a heat. The zero value is none.
type mishap struct {
	kind mishapKind
	got  string
}

type mishapKind int

const (
	refused mishapKind = iota + 1
	vanished
	crossed
)

// mishapIn returns the worst, where a result may be that of any in flight. An error is an answer, unless the id is what it may be about.
func (h heat) mishapIn(replies []probe.Reply, inFlight []*work) (worst mishap) {
	works := h.works()
	for i, reply := range replies {
		for _, other := range inFlight {
			if reply.Result() != nil && belongsToOther(reply.Result(), works[i].usual, other.usual) {
				return mishap{crossed, works[i].name + " got the result of " + other.name}
			}
		}
		switch {
		case isSilent(reply):
			worst = mishap{vanished, works[i].name + " got no response, though it gets one alone"}
		case h.sameID && worst.kind != vanished && isRefused(reply):
			worst = mishap{refused, works[i].name + " got " + reply.String() + ", though it gets a result with another id"}
		}
	}
	return worst
}

func isRefused(reply probe.Reply) bool {
	return reply.Err == nil && reply.Result() == nil && reply.Status < http.StatusBadGateway && reply.Status != http.StatusNotFound
}
