package reports

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/jsonfile"
	"github.com/mcpconform/mcp-conform/internal/plaintext"
)

// GitHub's limits.
const (
	maxSARIFDescription = 1024
	maxSARIFResults     = 25000
)

var sarifLevels = map[features.Level]string{features.Must: "error", features.Should: "warning", features.Advice: "note"}

// sarif is one run for all targets, since code scanning takes one run for each category.
// It has no result for a pass, a skip or a known finding: code scanning opens an alert for
// every result, and does not read "suppressions".
type sarif struct {
	Options
	run sarifRun
}

func renderSARIF(report *Report, options Options) ([]byte, error) {
	s := &sarif{Options: options}
	s.run.Tool.Driver = sarifDriver{Name: toolName, Version: options.ToolVersion}
	s.run.Properties = map[string]string{"totals": totalsLine(report.Targets...)}
	s.run.Invocations[0].Successful = true
	for _, target := range report.Targets {
		server := ""
		if len(report.Targets) > 1 {
			server = target.Name
		}
		if text := coverageText(target); text != "" {
			s.run.Properties[strings.TrimSpace("coverage "+inert(server))] = text
		}
		for _, c := range casesOf(target, options) {
			switch {
			case c.Verdict == Error:
				s.notify("error", inert(target.Name)+"\n"+c.detail)
			case c.Verdict == Skip:
				s.notify("note", c.name()+" on "+inert(target.Name)+": "+c.summary())
			case c.Verdict == statusStale:
				s.describe(Result{Rule: staleRule, Title: "The baseline lists only findings that still exist", Level: features.Must, Fix: staleAdvice})
				s.add("error", BaselineEntry{Server: server, Rule: staleRule, Revision: c.Revision, Subject: c.Title}, c.Title+": "+staleAdvice)
			case c.Verdict.Broken():
				s.describe(c.Result)
				s.findings(c.Result, target, server)
			}
		}
	}
	if extra := len(s.run.Results) - maxSARIFResults; extra > 0 {
		rank := map[string]int{"error": 0, "warning": 1, "note": 2}
		slices.SortStableFunc(s.run.Results, func(a, b sarifResult) int { return rank[a.Level] - rank[b.Level] })
		s.run.Results = s.run.Results[:maxSARIFResults]
		s.notify("warning", "Left out to fit code scanning: "+plaintext.Count(extra, "result"))
	}
	return jsonfile.Encode(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{s.run}})
}

func (s *sarif) notify(level, text string) {
	invocation := &s.run.Invocations[0]
	// In SARIF, a notification at this level means that the run failed.
	invocation.Successful = invocation.Successful && level != "error"
	invocation.Notifications = append(invocation.Notifications, sarifNotification{level, sarifMessage(text)})
}

func (s *sarif) describe(result Result) {
	driver := &s.run.Tool.Driver
	if slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == result.Rule }) {
		return
	}
	title := cmp.Or(result.Title, result.Rule)
	rule := sarifRule{
		ID:               result.Rule,
		ShortDescription: sarifText{clip(title, maxSARIFDescription)},
		FullDescription:  sarifText{clip(cmp.Or(sentence(result.Why), title), maxSARIFDescription)},
		Help:             sarifText{inert(strings.TrimSpace(cmp.Or(sentence(result.Fix), title) + " " + result.Spec))},
		HelpURI:          result.Spec,
	}
	rule.Default.Level = sarifLevels[result.Level]
	driver.Rules = append(driver.Rules, rule)
}

// findings gives each flaw a result, as it has an entry in a baseline.
func (s *sarif) findings(result Result, target Target, server string) {
	if len(result.Findings) == 0 {
		result.Findings = []Finding{{Expected: result.Title, Got: result.Message}}
	}
	keyOf := keyMaker(target)
	for _, findings := range groupBy(result.Findings, func(f Finding) BaselineEntry { return keyOf(result, f) }) {
		key, text := keyOf(result, findings[0]), strings.Join(distinct(findings, Finding.text), "; ")
		key.Server = server
		switch {
		case findings[0].Known:
			s.notify("note", inert(strings.TrimSuffix("Known: "+result.Rule+": "+withPlace(text, key)+": "+findings[0].Reason, ": ")))
			continue
		case result.Fails(s.FailOn):
			s.add("error", key, text)
		default:
			s.add(sarifLevels[result.Level], key, text)
		}
		if result.File != "" {
			s.run.Results[len(s.run.Results)-1].Locations[0] = sarifLocationOf(result.File, result.Line)
		}
	}
}

func sarifLocationOf(file string, line int) (location sarifLocation) {
	location.Physical.Artifact.URI = (&url.URL{Path: filepath.ToSlash(file)}).String()
	location.Physical.Region = sarifRegion{line, 1, line, 1}
	return location
}

func (s *sarif) add(level string, key BaselineEntry, text string) {
	// A server has no source line, and code scanning shows no result without one.
	location := sarifLocationOf(cmp.Or(s.SARIFLocation, DefaultSARIFLocation), 1)
	// Code scanning reads only this fingerprint. Left to itself it would hash the line, which all results share.
	hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q", key.Server, key.Rule, key.Revision, key.Subject, key.Code, key.Path))
	s.run.Results = append(s.run.Results, sarifResult{
		RuleID: key.Rule, Level: level, Locations: [1]sarifLocation{location},
		Message:      sarifMessage(inert(withPlace(text, key))),
		Fingerprints: map[string]string{"primaryLocationLineHash": fmt.Sprintf("%x:1", hash[:8])},
	})
}

func withPlace(text string, key BaselineEntry) string {
	return text + " (" + join(distinct([]string{key.Server, string(key.Revision), key.flaw()}, strings.TrimSpace)) + ")"
}

// In a message, [text](target) is a link and {0} a placeholder, even in plain text.
var sarifEscapes = strings.NewReplacer("](", `]\u0028`, "{", "{{", "}", "}}")

func sarifMessage(text string) sarifText { return sarifText{sarifEscapes.Replace(text)} }
