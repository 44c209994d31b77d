package suites

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/contract"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// surveyed is what a server offers, read before any rule has run that could change it.
type surveyed struct {
	// report has no results yet.
	report  reports.Target
	current *contract.Contract
	// err says why current is not whole.
	err error
}

// survey reads the offer of each era, and finds out every revision, whichever the run is to judge. promised may be nil.
func (r *run) survey(ctx context.Context, promised *contract.Contract) surveyed {
	defer r.server.Watch(r.options.patience())()
	r.options.Revisions = nil
	s := surveyed{report: reports.Target{Name: r.export.text(r.target.name())}, current: &contract.Contract{}}
	reader := contract.Reader{
		Redactor: r.export.redactor, Portable: flaw.Portable(r.target.URL),
		Resources: r.options.ContractResources || promised != nil && promised.HasResources(),
	}
	var older []protocol.Revision
	problem := r.eachRevision(ctx, func(opened, handshake attempt) {
		pool := conns.NewPool(conns.Setting{Server: r.server, Revision: opened.revision, Opening: opened.reply, Handshake: handshake.reply, Jobs: 1, Limits: &r.limits}, opened.client)
		defer pool.CloseAll()
		offer, err := reader.Read(ctx, pool)
		if err != nil {
			s.err = cmp.Or(s.err, fmt.Errorf("in %s, %s", opened.revision, err.Error())) // as text: it is no finding of these rules
			return
		}
		s.current.Add(opened.revision, offer)
		s.report.Server = cmp.Or(s.report.Server, r.export.text(serverName(opened.reply)))
		if !opened.revision.Modern() {
			older = slices.DeleteFunc(protocol.Revisions(), func(revision protocol.Revision) bool { return revision >= opened.revision })
			for r.server.Transport == features.Stdio && len(older) > 0 && r.takesAgain(ctx, opened.client, older[0]) {
				s.current.Revisions, older = append(s.current.Revisions, older[0]), older[1:]
			}
		}
	})
	for _, revision := range older {
		a := r.openLegacy(ctx, revision)
		if a.close(); a.accepted() && a.reply.Result().Text("protocolVersion") == string(revision) {
			s.current.Revisions = append(s.current.Revisions, revision)
		} else if a.reply.Err != nil || a.reply.IsOutage() {
			r.noteUnknown(a, protocol.MethodInitialize)
		}
	}
	slices.Sort(s.current.Revisions)
	for _, u := range r.unknown {
		// Many servers ignore a revision that they lack. It is taken for absent, unless it was there or the server is failing.
		if promised != nil && slices.Contains(promised.Revisions, u.revision) || u.reply.Status != 0 && u.reply.IsOutage() {
			s.err = cmp.Or(s.err, fmt.Errorf("in %s, the first request got %s", u.revision, u.reply))
		}
	}
	if ctx.Err() != nil {
		problem = diagnoseStop(context.Cause(ctx), r.options)
	}
	if s.report.Transport = r.server.Transport; problem != nil {
		s.err = errors.New(problem.Cause)
	}
	if s.err != nil {
		s.err = fmt.Errorf("what the server offers could not be read: %w", s.err)
	}
	return s
}

// takesAgain spares a launch where a process answers a second initialize, as those of the larger SDKs do. Only a yes counts.
func (r *run) takesAgain(ctx context.Context, client *probe.Client, revision protocol.Revision) bool {
	request := client.Initialize()
	request.Params, request.Negative = request.Params.With("protocolVersion", string(revision)), true
	return client.Send(ctx, request).WaitAtMost(ctx, time.Second/2).Result().Text("protocolVersion") == string(revision)
}
