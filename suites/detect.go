package suites

import (
	"bytes"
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
	handshake := r.firstHandshake(ctx)
	var spoken []protocol.Revision
	judged := false
	visit := func(a attempt) {
		if spoken = append(spoken, a.revision); r.wants(a.revision) {
			judgeIn(a, handshake)
			judged = true
		}
		a.close()
	}
	if handshake.accepted() {
		visit(handshake)
		for _, revision := range slices.Backward(protocol.Revisions()) {
			if revision < handshake.revision && slices.Contains(r.options.Revisions, revision) {
				if older := r.openLegacy(ctx, revision); older.accepted() && older.revision == revision {
					visit(older)
				} else {
					older.close()
				}
			}
		}
	}
	handshake.close()
	if r.mayBeModern(handshake) && (r.wants(protocol.LatestModern) || !handshake.accepted()) {
		if modern, ok := r.openModern(ctx, handshake); ok {
			visit(modern)
			if !handshake.accepted() && r.wants(handshake.revision) && offers(modern.reply, handshake.revision) {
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
		return &reports.Problem{
			Cause: fmt.Sprintf("the server does not speak %s; it offers %s", joinRevisions(r.options.Revisions), joinRevisions(spoken)),
			Try:   "Leave --revision out to judge what the server speaks.",
		}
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

// firstHandshake asks for the newest wanted revision of the handshake era. On the way it
// finds out whether a URL is one of HTTP+SSE.
func (r *run) firstHandshake(ctx context.Context) attempt {
	asked := protocol.LatestLegacy
	if legacy := slices.DeleteFunc(slices.Clone(r.options.Revisions), protocol.Revision.Modern); len(legacy) > 0 {
		asked = slices.Max(legacy)
	}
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

func (r *run) mayBeModern(handshake attempt) bool {
	switch r.server.Transport {
	case features.Stdio:
		return handshake.client != nil
	case features.HTTP:
		return handshake.reply.Status != 0 && handshake.reply.Status != http.StatusUnauthorized && handshake.reply.Status != http.StatusTooManyRequests
	}
	return false
}

// openModern reports whether the server speaks 2026-07-28.
func (r *run) openModern(ctx context.Context, handshake attempt) (attempt, bool) {
	client, err := r.server.Dial(ctx, protocol.LatestModern)
	if err != nil {
		return attempt{}, false
	}
	// An older stdio server may ignore the request. How long it took to start is known by now.
	limit := r.options.Timeout
	if handshake.accepted() && r.server.Transport == features.Stdio {
		limit = 2*time.Second + 3*handshake.took
	}
	ask := func(request probe.Request) probe.Reply { return client.Send(ctx, request).WaitAtMost(ctx, limit) }
	a := attempt{revision: protocol.LatestModern, client: client, reply: ask(client.Opening())}
	if speaksModern(a.reply, handshake.accepted(), ask) {
		return a, true
	}
	a.close()
	return a, false
}

func speaksModern(discovery probe.Reply, hasHandshake bool, ask func(probe.Request) probe.Reply) bool {
	result := discovery.Response.Result()
	switch {
	case offers(discovery, protocol.LatestModern), offersModern(discovery):
		return true
	case hasHandshake && slices.ContainsFunc(protocol.Revisions(), func(r protocol.Revision) bool { return offers(discovery, r) }):
		return false // SDKs answer with the older revisions alone while 2026-07-28 is switched off
	case result.Has("supportedVersions"), result.Has("resultType") && result.Has("capabilities"):
		return true
	case discovery.ErrorCode() == protocol.CodeUnsupportedVersion, discovery.Response == nil && discovery.Status == 0:
		return false
	}
	// Discovery is broken or absent. Other answers still tell a modern server from an older one.
	if offersModern(ask(probe.Request{Method: protocol.MethodListTools, Version: "2099-01-01", Negative: true})) {
		return true
	}
	return !hasHandshake && ask(probe.Request{Method: protocol.MethodListTools, Negative: true}).Result().Has("resultType")
}

func offers(discovery probe.Reply, revision protocol.Revision) bool {
	return slices.Contains(discovery.Response.Result().Array("supportedVersions"), any(string(revision)))
}

func offersModern(reply probe.Reply) bool {
	return reply.ErrorCode() == protocol.CodeUnsupportedVersion &&
		slices.Contains(reply.Response.Body.Array("error", "data", "supported"), any(string(protocol.LatestModern)))
}
