package conns

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// TestCase is a built-in scenario, as far as deciding on a second try goes.
type TestCase interface {
	// Try runs it. The latest try is its outcome.
	Try(context.Context) Try
	// Overrule replaces that outcome.
	Overrule(error)
	// Finish says that there will be no further try.
	Finish()
}

// Try is how one run of a test case went.
type Try struct {
	Rule    string
	Level   features.Level
	Phase   scenario.Phase
	Err     error
	Replies []Reply
	// interrupted is set if a session or a process was replaced meanwhile, and what it knew was lost.
	interrupted bool
}

func (t Try) findings() scenario.BrokenError {
	broken, _ := errors.AsType[scenario.BrokenError](t.Err)
	return broken
}

func (t Try) has(kind flaw.Key) bool {
	return slices.ContainsFunc(t.findings(), func(f reports.Finding) bool { return strings.HasPrefix(f.Code, kind.Code) })
}

// wasServed holds if the flaw is in results that the server has given, or is that it gave them.
func (t Try) wasServed() bool {
	accepted := !slices.ContainsFunc(t.findings(), func(f reports.Finding) bool { return !strings.HasPrefix(f.Code, flaw.Accepted.Code) })
	results := t.Replies != nil && !slices.ContainsFunc(t.Replies, func(r Reply) bool { return r.Response.Result() == nil || r.IsToolError() })
	return !IsDisturbed(t.Err) && (accepted || results && t.Level != features.Must)
}

func (t Try) lostConnection() bool {
	return slices.ContainsFunc(t.Replies, func(r Reply) bool { return errors.Is(r.Err, probe.ErrLost) })
}

func (t Try) wasRefusedStream() bool {
	return slices.ContainsFunc(t.Replies, func(r Reply) bool {
		return r.Exchange != nil && r.Exchange.Request.Method == http.MethodGet && !r.IsServed()
	})
}

// isMixedUp holds for a finding that requests in flight together get each other's replies, or none.
func (t Try) isMixedUp() bool { return t.has(flaw.Unstable.On("together")) }

// waited holds for a finding that took a timeout, and would take another.
func (t Try) waited() bool {
	return t.has(flaw.Unending) || slices.ContainsFunc(t.Replies, func(r Reply) bool { return errors.Is(r.Err, probe.ErrTimeout) && !r.Sent.MayBeDropped })
}

// contradicts reports whether a second try shows that the first was not about the scenario.
func (t Try) contradicts(first Try) bool {
	sameFlaw := func(a, b reports.Finding) bool { return scenario.KeyOf(a) == scenario.KeyOf(b) }
	return t.Err == nil || scenario.IsSkip(t.Err) || !IsDisturbed(first.Err) && !slices.EqualFunc(first.findings(), t.findings(), sameFlaw)
}

// isDoubtful holds for an outcome that a second try could change.
func (t Try) isDoubtful() bool { return IsDisturbed(t.Err) || t.findings() != nil && !t.waited() }

// isUnfounded holds for a complaint that may rest on what a replaced session or process had known.
func (t Try) isUnfounded() bool { return t.interrupted && t.Err != nil && !scenario.IsSkip(t.Err) }
