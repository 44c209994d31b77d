// Package reports holds the results of a run, and writes them for people and for programs.
package reports

import (
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
)

// FormatVersion is the version of the JSON report. Fields may be added within a version.
const FormatVersion = 1

// Report is the outcome of one run. It holds no secrets and no timings, and its order
// is the same on every run.
type Report struct {
	FormatVersion int      `json:"formatVersion"`
	Targets       []Target `json:"targets"`
}

// Target is the results for one server, or one client.
type Target struct {
	// Name is the URL or the command line, unless the user gave a name.
	Name string `json:"name"`
	// Transport is empty where two contracts were compared.
	Transport features.Transport `json:"transport"`
	// Server is the name and version that the server gives itself.
	Server string `json:"server,omitzero"`
	// Client is the same for a client that is judged.
	Client string `json:"client,omitzero"`
	// SDK is what the server is built on, if the run is sure of that.
	SDK       features.SDK        `json:"sdk,omitzero"`
	Revisions []protocol.Revision `json:"revisions"`
	// Problem is set when the server could not be judged, or not to the end.
	Problem *Problem `json:"problem,omitzero"`
	// Notes say how the run has adapted to the server, and which revision it could not tell about.
	Notes []string `json:"notes,omitzero"`
	// Coverage is nil if no list was read. Tools has each listed tool, by name.
	Coverage *Coverage `json:"coverage,omitzero"`
	Tools    []Tool    `json:"tools,omitzero"`
	// Results are ordered by revision, then as the catalogue is.
	Results []Result `json:"results"`
	// Changes are the differences from the contract that give no finding.
	Changes []Change `json:"changes,omitzero"`
	// Stale are the entries of the baseline whose finding is gone. They fail the gate.
	Stale []BaselineEntry `json:"stale,omitzero"`
}

// Problem is the one diagnosis of a run that could not start or finish.
type Problem struct {
	Cause string `json:"cause"`
	// Try is what the user can do about it.
	Try string `json:"try,omitzero"`
	// Steps are a checklist, where there is more than one thing to do.
	Steps []string `json:"steps,omitzero"`
	// Output is the server's own words: the end of its stderr, or the start of its reply.
	Output string `json:"output,omitzero"`
}

// Verdict is the outcome of one rule.
type Verdict string

// The verdicts.
const (
	Pass   Verdict = "pass"
	Fail   Verdict = "fail"   // a must rule is broken
	Warn   Verdict = "warn"   // a should rule is broken
	Advice Verdict = "advice" // an advice rule is broken
	Skip   Verdict = "skip"   // the rule does not apply
	Error  Verdict = "error"  // the rule applies, but could not be judged
)

// Broken reports whether v is a finding, at any level.
func (v Verdict) Broken() bool { return v == Fail || v == Warn || v == Advice }

// Result is one rule, judged in one revision.
type Result struct {
	Rule     string            `json:"rule"`
	Revision protocol.Revision `json:"revision"`
	// Level is the rule's, unless the finding counts for less.
	Level   features.Level `json:"level"`
	Verdict Verdict        `json:"verdict"`
	// Message is one line: the findings in short, the reason for a skip or an error,
	// or a remark on a pass, such as that only a sample was checked.
	Message string `json:"message"`
	Spec    string `json:"spec"`
	// Evidence is the traffic that the verdict rests on, in order and cut to a readable size.
	Evidence []Exchange `json:"evidence"`

	Title string `json:"title"`
	Topic string `json:"topic"`
	// Extension is the id of the one that the rule is about, if any.
	Extension string `json:"extension,omitzero"`
	// File and Line are set for a custom rule. The line is that of the step that did not pass, or else the scenario's.
	File string `json:"file,omitzero"`
	Line int    `json:"line,omitzero"`
	// Findings are the places where the rule is broken.
	Findings []Finding `json:"findings,omitzero"`
	// Known is set when the baseline lists every finding. The verdict stays, but does not fail the gate.
	Known bool `json:"known,omitzero"`
	// Cause is set where the findings are known not to be the author's.
	Cause Cause `json:"cause,omitzero"`
	// Hosts are those that the findings are known to break. With BreaksChosenHost, the run
	// was asked to hold the server to one of them, and the result fails the gate at any level.
	Hosts            []features.Host `json:"hosts,omitzero"`
	BreaksChosenHost bool            `json:"breaksChosenHost,omitzero"`
	// BlockedBy names the rule whose finding made this one an error.
	BlockedBy string `json:"blockedBy,omitzero"`
	// Brief, Why, Fix and Rerun are set on broken rules. Rerun is a shell command.
	Brief string `json:"brief,omitzero"`
	Why   string `json:"why,omitzero"`
	Fix   string `json:"fix,omitzero"`
	Rerun string `json:"rerun,omitzero"`
	// Steps are those of the case that decided the verdict.
	Steps []Step `json:"steps,omitzero"`
	// Scope is what the rule has judged. Without one, that is everything if it passed or is broken.
	Scope Scope `json:"-"`
}

// Cause is who a finding comes from.
type Cause string

// CauseSDK is that of findings which the bare quick start of the server's SDK has too.
const CauseSDK Cause = "sdk"

// Scope lets a [Baseline] tell a flaw that is gone from one that the run did not look for.
type Scope interface {
	// Includes reports whether the run would have found a flaw, given as a BaselineEntry has it.
	Includes(subject, code string) bool
}

// Finding is one place where a rule is broken.
type Finding struct {
	// Subject is what has the flaw, such as `tool "search"`. It is the same on every run,
	// and empty when the flaw is the server's as a whole.
	Subject string `json:"subject,omitzero"`
	// Code and Path tell the flaws of one subject apart, and are the same on every run too. Code is the
	// kind of flaw, such as "missing", and what shows it. Path is a JSON path, if the flaw has a place.
	Code string `json:"code"`
	Path string `json:"path,omitzero"`
	// Expected and Got are for people, and their wording may change.
	Expected string `json:"expected"`
	Got      string `json:"got"`
	// Input is the smallest that shows a bug in the server's own code: arguments as JSON, or a URI.
	// Scenario is Gherkin that fails for as long as that bug is there.
	Input    string `json:"input,omitzero"`
	Scenario string `json:"scenario,omitzero"`
	// Witness is JSON that shows a break of the contract: arguments that were valid and are not,
	// or an output that was not valid and is. Diff is how a text has changed, in lines that start with -, + or a space.
	Witness string `json:"witness,omitzero"`
	Diff    string `json:"diff,omitzero"`
	// Fatal is set if a request ends the server's process.
	Fatal bool `json:"fatal,omitzero"`
	// Known is set when the baseline lists the finding, and Reason is what it says of it.
	Known  bool   `json:"known,omitzero"`
	Reason string `json:"reason,omitzero"`
}

// Step is one Gherkin step and how it went. Steps that did not run are Skip.
type Step struct {
	Keyword string  `json:"keyword"`
	Text    string  `json:"text"`
	Verdict Verdict `json:"verdict"`
}

// Exchange is something sent and what came back for it. Either half may be missing.
// Of what tools, resources, prompts and logs say, it has only the outline.
type Exchange struct {
	// Request is "POST /mcp" on HTTP and "stdin" on stdio. It is empty for output nobody asked for.
	Request string `json:"request,omitzero"`
	// RequestHeaders and ResponseHeaders are those that matter to MCP, as "Name: value".
	RequestHeaders  []string `json:"requestHeaders,omitzero"`
	Sent            string   `json:"sent,omitzero"`
	Status          int      `json:"status,omitzero"`
	ResponseHeaders []string `json:"responseHeaders,omitzero"`
	Received        []string `json:"received,omitzero"`
	// Verbatim is the exchange with its content, if it has any. Only Options.Content shows it.
	Verbatim *Exchange `json:"-"`
}
