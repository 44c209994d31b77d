package fakeserver

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/spelling"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Fault is one way in which the server can misbehave.
type Fault struct {
	// Name goes in Options.Faults.
	Name string
	// Description says what the server does wrong.
	Description string
	// Rule is the id of the rule that this breaks.
	Rule string
	// Transports are where it breaks the rule: any of "http", "sse" (HTTP+SSE) and "stdio".
	Transports []string
	// Revisions are those in which it breaks the rule, oldest first. Each holds on those
	// of the Transports that carry it: "sse" ends with 2025-11-25, and "http" begins with 2025-03-26.
	Revisions []protocol.Revision
}

// Faults returns every fault, in order of name.
func Faults() []Fault {
	var all []Fault
	for _, f := range faultTable() {
		all = append(all, Fault{f.name, f.does, f.rule, slices.Clone(f.where.transports), f.where.revisions()})
	}
	slices.SortFunc(all, func(a, b Fault) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// fault is an entry of the table.
type fault struct {
	name, rule string
	where      scope
	does       string
	bend       bend
}

func faultTable() []fault {
	return slices.Concat(
		lifecycleFaults(), messageFaults(), listFaults(),
		capabilityFaults(), errorFaults(), requestFaults(), validationFaults(), changeFaults(), statelessFaults(), mirroredHeaderFaults(), streamFaults(),
		stdioFaults(), httpFaults(), eventStreamFaults(), originFaults(), sessionFaults(),
		discoveryFaults(), promptFaults(), resourceFaults(), completionFaults(), loggingFaults(), pagingFaults(), cachingFaults(),
		pingFaults(), progressFaults(), cancellationFaults(), subscriptionFaults(), inputFaults(), samplingFaults(),
		schemaFaults(), toolFaults(), contentFaults(), authFaults(), taskFaults(),
	)
}

func (s *Server) applyFault(name string) error {
	var names []string
	for _, f := range faultTable() {
		if f.name == name {
			f.bend(s)
			return nil
		}
		names = append(names, f.name)
	}
	if nearest := spelling.Nearest(name, names); nearest != "" {
		return fmt.Errorf("fakeserver: unknown fault %q; did you mean %q?", name, nearest)
	}
	return fmt.Errorf("fakeserver: unknown fault %q", name)
}

// scope is where a fault breaks its rule.
type scope struct {
	transports   []string
	since, until protocol.Revision // empty for no bound
}

var (
	anywhere     = scope{transports: []string{viaHTTP, viaSSE, viaStdio}}
	onStdio      = scope{transports: []string{viaStdio}}
	onWeb        = scope{transports: []string{viaHTTP, viaSSE}}
	onHTTP       = scope{transports: []string{viaHTTP}, since: protocol.Rev20250326}
	inLegacy     = anywhere.legacy()
	inModern     = scope{transports: []string{viaHTTP, viaStdio}, since: protocol.Rev20260728}
	onModernHTTP = onHTTP.from(protocol.Rev20260728)
	onOldHTTP    = onHTTP.legacy()
)

func (s scope) from(revision protocol.Revision) scope {
	s.since = revision
	return s
}

func (s scope) upTo(revision protocol.Revision) scope {
	s.until = revision
	return s
}

func (s scope) legacy() scope { return s.upTo(protocol.LatestLegacy) }

func (s scope) revisions() []protocol.Revision {
	return slices.DeleteFunc(protocol.Revisions(), func(r protocol.Revision) bool {
		return r < s.since || s.until != "" && r > s.until
	})
}
