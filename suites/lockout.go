package suites

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// authRules returns the selected rules that can be judged without getting in.
func (s selection) authRules() selection {
	return slices.DeleteFunc(slices.Clone(s), func(c choice) bool { return c.unreported || c.Custom || !strings.HasPrefix(c.ID, "auth-") })
}

// forUnknownRevision makes a SHOULD of each MUST that some revision with authorization lacks.
func (s selection) forUnknownRevision() selection {
	lenient := slices.Clone(s)
	for i, c := range lenient {
		if c.Level == features.Must && !slices.Contains(c.Revisions, protocol.Rev20250326) {
			lenient[i].Level = features.Should
		}
	}
	return lenient
}

// judgeLockedOut judges the authorization rules if the first request was refused for its credentials,
// and says so in problem. Such a server does not tell its revisions, so they are the user's
// choice, or else the one that most servers speak.
func (r *run) judgeLockedOut(first attempt, problem *reports.Problem, judgeIn func(opened, handshake attempt)) {
	reply := first.reply
	if failure, ok := errors.AsType[*probe.NoEndpointError](reply.Err); ok {
		reply = failure.Reply
	}
	_, challenged := oauthmeta.BearerChallenge(reply.Header)
	if reply.Status != http.StatusUnauthorized && (reply.Status != http.StatusForbidden || !challenged) {
		return
	}
	advice := "--revision picks another"
	if len(r.options.Revisions) == 0 {
		r.selection, advice = r.selection.forUnknownRevision(), "what an older revision allows only warns, unless --revision names one"
	}
	var judged []protocol.Revision
	for _, revision := range protocol.Revisions() {
		wanted := slices.Contains(r.options.Revisions, revision) || len(r.options.Revisions) == 0 && revision == protocol.LatestLegacy
		exists := r.server.Transport != features.SSE || !revision.Modern()
		if wanted && exists && len(r.selection.authRules().rulesFor(revision, r.server.Transport)) > 0 {
			judgeIn(attempt{revision: revision, reply: reply, lockedOut: true}, first)
			judged = append(judged, revision)
		}
	}
	if judged != nil {
		problem.Try += fmt.Sprintf(" Only the authorization rules were judged, by %s (%s).", joinRevisions(judged), advice)
	}
}
