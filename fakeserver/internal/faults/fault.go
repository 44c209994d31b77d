// Package faults is the table of ways in which the fake server can break a rule. Each is a mutator
// of the server's layers, and none uses a script.
package faults

import (
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/internal/spelling"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Fault is an entry of the table.
type Fault struct {
	Name, Rule  string
	where       scope
	Description string
	mutate      mutator
}

// Transports are those on which the fault breaks its rule.
func (f Fault) Transports() []string { return slices.Clone(f.where.transports) }

// Revisions are those in which the fault breaks its rule, oldest first.
func (f Fault) Revisions() []protocol.Revision {
	return slices.DeleteFunc(protocol.Revisions(), func(r protocol.Revision) bool {
		return r < f.where.since || f.where.until != "" && r > f.where.until
	})
}

// NeedsTaskTools reports whether the fault shows only on a server with the tools that run as tasks.
func (f Fault) NeedsTaskTools() bool { return f.where.taskTools }

// NeedsApp reports whether the fault shows only on a server with the tool that has a view.
func (f Fault) NeedsApp() bool { return f.where.app }

// Apply changes a server that has had no request yet. A fault has state, and is for one server.
func (f Fault) Apply(s *server.Server) { f.mutate(s) }

// Named returns a fault that no server has yet.
func Named(name string) (Fault, error) {
	var names []string
	for _, f := range All() {
		if f.Name == name {
			return f, nil
		}
		names = append(names, f.Name)
	}
	if nearest := spelling.Nearest(name, names); nearest != "" {
		return Fault{}, fmt.Errorf("fakeserver: unknown fault %q; did you mean %q?", name, nearest)
	}
	return Fault{}, fmt.Errorf("fakeserver: unknown fault %q", name)
}

// All builds every fault anew.
func All() []Fault {
	return slices.Concat(
		lifecycleFaults(), messageFaults(), listFaults(),
		capabilityFaults(), errorFaults(), requestFaults(), validationFaults(), changeFaults(), statelessFaults(), mirroredHeaderFaults(), streamFaults(),
		stdioFaults(), httpFaults(), eventStreamFaults(), originFaults(), sessionFaults(),
		discoveryFaults(), promptFaults(), resourceFaults(), completionFaults(), loggingFaults(), pagingFaults(), cachingFaults(),
		pingFaults(), progressFaults(), cancellationFaults(), subscriptionFaults(), inputFaults(), samplingFaults(),
		schemaFaults(), toolFaults(), contentFaults(), authFaults(), taskFaults(), blameFaults(), bugFaults(),
		definitionLimitFaults(), resultLimitFaults(), startupFaults(), webFaults(), oauthDiscoveryFaults(), releaseFaults(),
		extensionTaskFaults(), appFaults(),
	)
}

// scope is where a fault breaks its rule.
type scope struct {
	transports     []string
	since, until   protocol.Revision // empty for no bound
	taskTools, app bool
}

var (
	anywhere     = scope{transports: []string{server.ViaHTTP, server.ViaSSE, server.ViaStdio}}
	onStdio      = scope{transports: []string{server.ViaStdio}}
	onWeb        = scope{transports: []string{server.ViaHTTP, server.ViaSSE}}
	onHTTP       = scope{transports: []string{server.ViaHTTP}, since: protocol.Rev20250326}
	inLegacy     = anywhere.legacy()
	inModern     = scope{transports: []string{server.ViaHTTP, server.ViaStdio}, since: protocol.Rev20260728}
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
