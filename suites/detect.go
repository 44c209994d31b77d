package suites

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// attempt is one try at opening a conversation.
type attempt struct {
	revision protocol.Revision // as asked for, or as negotiated
	client   *probe.Client     // nil if there is no connection
	reply    probe.Reply
	took     time.Duration
	// lockedOut is set if the reply refuses the credentials, so that revision is only assumed.
	lockedOut bool
}

func (a attempt) close() {
	if a.client != nil {
		a.client.Close()
	}
}

// accepted holds for a result with a wrong id too: the server speaks the revision, if badly.
func (a attempt) accepted() bool {
	return a.reply.Status < http.StatusMultipleChoices && a.reply.Response.Result() != nil
}

func (r *run) wants(revision protocol.Revision) bool {
	return len(r.options.Revisions) == 0 || slices.Contains(r.options.Revisions, revision)
}

// eachRevision calls judgeIn for each wanted revision that the server speaks, well or badly.
// If there is none, it says why.
func (r *run) eachRevision(ctx context.Context, judgeIn func(opened, handshake attempt)) *reports.Problem {
	handshake := r.newestHandshake(ctx, r.firstHandshake(ctx))
	var spoken []protocol.Revision
	var migration []string
	judged := false
	visit := func(a attempt) {
		if spoken = append(spoken, a.revision); r.wants(a.revision) {
			judgeIn(a, handshake)
			judged = true
		}
		a.close()
	}
	if handshake.accepted() {
		if slices.Equal(r.options.Revisions, []protocol.Revision{protocol.LatestModern}) {
			migration = r.migration(ctx, handshake) // now, since the connection ends before the run knows that it is needed
		}
		visit(handshake)
		for _, revision := range slices.Backward(protocol.Revisions()) {
			if revision < handshake.revision && slices.Contains(r.options.Revisions, revision) {
				if older := r.openLegacy(ctx, revision); older.accepted() && older.revision == revision {
					visit(older)
				} else if older.close(); older.reply.Err != nil || older.reply.IsOutage() {
					r.noteUnknown(older, protocol.MethodInitialize)
				}
			}
		}
	}
	mayBeModern := (r.wants(protocol.LatestModern) || !handshake.accepted()) && r.mayBeModern(ctx, handshake)
	if handshake.close(); mayBeModern {
		if modern, ok := r.openModern(ctx, handshake); ok {
			visit(modern)
			if !handshake.accepted() && r.wants(handshake.revision) && modern.reply.Offers(handshake.revision) {
				visit(handshake) // it claims the revision, and speaks it badly
			}
		}
	}
	if spoken == nil {
		if problem := r.diagnose(handshake); problem != nil {
			r.judgeLockedOut(handshake, problem, judgeIn)
			return problem
		}
		visit(handshake)
	}
	if !judged {
		problem := &reports.Problem{
			Cause: fmt.Sprintf("the server does not speak %s; it offers %s", joinRevisions(r.options.Revisions), joinRevisions(spoken)),
			Try:   "Leave --revision out to judge what the server speaks.",
		}
		if problem.Steps = migration; migration != nil {
			problem.Try += " To move it to " + string(protocol.LatestModern) + ":"
		}
		return problem
	}
	return nil
}

func joinRevisions(revisions []protocol.Revision) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(revisions), "[]"), " ", ", ")
}

func (r *run) openLegacy(ctx context.Context, revision protocol.Revision) attempt {
	began := time.Now()
	client, err := r.server.Dial(ctx, revision)
	if err != nil {
		return attempt{revision: revision, reply: probe.Reply{Err: err}}
	}
	reply := client.Open(ctx)
	return attempt{revision: client.Revision(), client: client, reply: reply, took: time.Since(began)}
}

// newestLegacy is empty if none of the revisions has a handshake.
func newestLegacy(revisions []protocol.Revision) (newest protocol.Revision) {
	for _, revision := range revisions {
		if !revision.Modern() {
			newest = max(newest, revision)
		}
	}
	return newest
}

// firstHandshake asks for the newest wanted revision of the handshake era. On the way it
// finds out whether a URL is one of HTTP+SSE.
func (r *run) firstHandshake(ctx context.Context) attempt {
	asked := cmp.Or(newestLegacy(r.options.Revisions), protocol.LatestLegacy)
	first := r.openLegacy(ctx, asked)
	if status := first.reply.Status; status == http.StatusNotFound || status == http.StatusMethodNotAllowed ||
		status == http.StatusBadRequest && first.reply.Response == nil {
		first.close()
		r.server.Transport = features.SSE
		second := r.openLegacy(ctx, asked)
		if failure, ok := errors.AsType[*probe.NoEndpointError](second.reply.Err); ok && failure.Reason == "" && failure.Reply.Status != http.StatusUnauthorized {
			r.server.Transport = features.HTTP
			return first
		}
		first = second
	}
	// The specification's own example refuses a version with an error that names others.
	for _, revision := range slices.Backward(protocol.Revisions()) {
		if refusal := first.reply.Response; refusal != nil && refusal.IsError() && revision < asked && bytes.Contains(refusal.Raw, []byte(revision)) {
			first.close()
			older := r.openLegacy(ctx, revision)
			if older.accepted() {
				return older
			}
			older.close()
		}
	}
	return first
}

// newestHandshake tries the revisions that a counter-offer has passed over, since a server may offer its default and not its newest.
func (r *run) newestHandshake(ctx context.Context, offered attempt) attempt {
	if !offered.accepted() || offered.reply.Exchange == nil {
		return offered
	}
	asked, closed := protocol.Revision(offered.reply.Exchange.Calls[0].Params().Text("protocolVersion")), false
	for _, revision := range slices.Backward(protocol.Revisions()) {
		if offered.revision < revision && revision < asked && r.wants(revision) {
			offered.close() // some servers cannot run twice at a time
			newer := r.openLegacy(ctx, revision)
			if closed = true; newer.accepted() && newer.revision == revision {
				return newer
			}
			newer.close()
		}
	}
	if closed {
		return r.openLegacy(ctx, asked)
	}
	return offered
}

func (r *run) mayBeModern(ctx context.Context, handshake attempt) bool {
	switch r.server.Transport {
	case features.Stdio:
		if errors.Is(handshake.reply.Err, probe.ErrTimeout) {
			return r.answersDiscovery(ctx, handshake.client)
		}
		return handshake.client != nil && !r.limits.NotModern.Load()
	case features.HTTP:
		return handshake.reply.Status != 0 && handshake.reply.Status != http.StatusUnauthorized && handshake.reply.Status != http.StatusTooManyRequests
	}
	return false
}

// answersDiscovery spares a stdio server that has ignored the handshake a second wait for its start.
func (r *run) answersDiscovery(ctx context.Context, ignored *probe.Client) bool {
	ignored.Taint()
	ignored.Switch(protocol.LatestModern)
	return ignored.Send(ctx, ignored.Opening()).WaitAtMost(ctx, r.options.Timeout).Response != nil
}

// openModern reports whether the server speaks 2026-07-28. If that cannot be told, the report gets a note.
func (r *run) openModern(ctx context.Context, handshake attempt) (attempt, bool) {
	client, err := r.server.Dial(ctx, protocol.LatestModern)
	if err != nil {
		return attempt{}, false
	}
	limit := r.options.Timeout
	if r.server.Transport == features.Stdio {
		limit = max(limit, min(r.options.StartTimeout, limit+2*handshake.took))
	}
	a := attempt{revision: protocol.LatestModern, client: client, reply: client.Send(ctx, client.Opening()).WaitAtMost(ctx, limit)}
	silent := errors.Is(a.reply.Err, probe.ErrTimeout)
	if silent {
		a.reply.Err, limit = fmt.Errorf("%w in time", probe.ErrTimeout), min(limit, 2*time.Second) // it has started by now
	}
	if speaksModern(a.reply, handshake.accepted(), func(request probe.Request) probe.Reply { return client.Send(ctx, request).WaitAtMost(ctx, limit) }) {
		client.Admitted()
		return a, true
	}
	if a.close(); handshake.accepted() && (silent || a.reply.IsOutage() || a.reply.Status == http.StatusUnauthorized) {
		r.noteUnknown(a, protocol.MethodDiscover)
	}
	return a, false
}

func (r *run) noteUnknown(a attempt, method string) {
	r.unknown = append(r.unknown, a)
	r.notes = append(r.notes, fmt.Sprintf("%s was not judged, and the server may speak it: %q got %s", a.revision, method, a.reply))
}

func speaksModern(discovery probe.Reply, hasHandshake bool, ask func(probe.Request) probe.Reply) bool {
	result := discovery.Response.Result()
	switch {
	case discovery.Offers(protocol.LatestModern), discovery.OffersModern():
		return true
	case hasHandshake && slices.ContainsFunc(protocol.Revisions(), discovery.Offers):
		return false // SDKs answer with the older revisions alone while 2026-07-28 is switched off
	case result.Has("supportedVersions"), result.Has("resultType") && result.Has("capabilities"):
		return true
	case discovery.ErrorCode() == protocol.CodeUnsupportedVersion, errors.Is(discovery.Err, probe.ErrLost) && discovery.Status == 0:
		return false
	}
	// Discovery is broken or absent. Other answers still tell a modern server from an older one.
	if ask(probe.FutureRequest()).OffersModern() {
		return true
	}
	return !hasHandshake && ask(probe.Request{Method: protocol.MethodListTools, Negative: true}).Result().Has("resultType")
}
