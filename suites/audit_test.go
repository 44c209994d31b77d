package suites_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/faultneeds"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func readRecording(path string) ([]transcript.Entry, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return transcript.Read(file)
}

func audited(recording []transcript.Entry) reports.Target {
	GinkgoHelper()
	report, err := suites.Audit(context.Background(), "session.jsonl", recording, suites.Options{})
	Expect(err).NotTo(HaveOccurred())
	Expect(report.Targets).To(HaveLen(1))
	return report.Targets[0]
}

var serverRules = features.Server()

func isPassive(id string) bool {
	return slices.ContainsFunc(serverRules, func(rule features.Rule) bool { return rule.ID == id && rule.Passive })
}

// runAndAudit is a run that fails unless the audit of its recording has the same passive findings.
func runAndAudit(target suites.Target, options suites.Options) (*reports.Report, error) {
	dir, err := os.MkdirTemp("", "audit")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	options.Record = filepath.Join(dir, "run.jsonl")
	run, err := suites.Run(context.Background(), target, options)
	if err != nil {
		return nil, err
	}
	recording, err := readRecording(options.Record)
	if err != nil {
		return nil, err
	}
	audit, err := suites.Audit(context.Background(), "run.jsonl", recording, suites.Options{Rules: options.Rules})
	if err != nil {
		return nil, err
	}
	findings := func(report *reports.Report) []string {
		target := report.Targets[0]
		target.Results = slices.DeleteFunc(slices.Clone(target.Results), func(result reports.Result) bool { return !result.Verdict.Broken() })
		return passiveResults(target)
	}
	if !slices.Equal(findings(run), findings(audit)) {
		return nil, fmt.Errorf("the run found %q, and the audit of its recording %q", findings(run), findings(audit))
	}
	return run, nil
}

// passiveResults has a line for each passive rule, with all that it found. Those about credentials are
// left out, since a recording keeps none. So are inputs and scenarios, which only a run makes.
func passiveResults(target reports.Target) (lines []string) {
	for _, result := range target.Results {
		if isPassive(result.Rule) && !faultneeds.Of(result.Rule).Token {
			findings := slices.Clone(result.Findings)
			for i := range findings {
				findings[i].Input, findings[i].Scenario = "", ""
			}
			lines = append(lines, fmt.Sprint(target.Transport, " ", result.Revision, " ", result.Rule, " ", result.Verdict, " ", findings))
		}
	}
	return lines
}

var _ = Describe("the audit of a run's recording", Slow, func() {
	recordedRun := func(transport features.Transport, server fakeserver.Options, options suites.Options) (reports.Target, []transcript.Entry) {
		GinkgoHelper()
		options.Record = filepath.Join(GinkgoT().TempDir(), "run.jsonl")
		run := JudgeFake(transport, server, options)
		recording, err := readRecording(options.Record)
		Expect(err).NotTo(HaveOccurred())
		return run, recording
	}

	// With -every-fault, the table of faults does this for them all.
	DescribeTable("has the run's passive findings", func(transport features.Transport, fault string) {
		target, stop := Fake(transport, fakeserver.Options{Faults: []string{fault}})
		defer stop()
		report, err := runAndAudit(target, suites.Options{Timeout: RunTimeout})
		Expect(err).NotTo(HaveOccurred())
		Expect(BrokenRules(report.Targets[0])).NotTo(BeEmpty())
	},
		Entry(nil, features.HTTP, "response-twice"), Entry(nil, features.SSE, "windows-code-page"), Entry(nil, features.Stdio, "stdout-farewell"),
	)

	DescribeTable("has the run's revisions and verdicts, and no finding wherever it is cut off",
		func(transport features.Transport, server fakeserver.Options) {
			run, recording := recordedRun(transport, server, suites.Options{})
			audit := audited(recording)
			Expect(audit.Problem).To(BeNil())
			Expect(audit.Server).To(Equal(run.Server))
			Expect(passiveResults(audit)).To(Equal(passiveResults(run)))
			for end := 1; end < len(recording); end += 1 + len(recording)/3 {
				Expect(BrokenRules(audited(recording[:end]))).To(BeEmpty(), "after %d entries", end)
			}
		},
		Entry("on HTTP", features.HTTP, fakeserver.Options{}),
		Entry("on HTTP+SSE", features.SSE, fakeserver.Options{}),
		Entry("on stdio", features.Stdio, fakeserver.Options{}),
		Entry("of a server that refuses discovery", features.HTTP, fakeserver.Options{Revisions: []protocol.Revision{protocol.Rev20250326}}),
	)

	It("has no finding if it is cut off between an HTTP error and its body", func() {
		_, recording := recordedRun(features.HTTP, fakeserver.Options{}, suites.Options{Revisions: []protocol.Revision{protocol.Rev20260728}, Rules: []string{"logging-level-invalid"}})
		refusal := slices.IndexFunc(recording, func(entry transcript.Entry) bool { return entry.Status == http.StatusBadRequest })
		Expect(refusal).To(BeNumerically(">", 0))
		Expect(BrokenRules(audited(recording[:refusal+1]))).To(BeEmpty())
	})

	It("holds no secret of the run", func() {
		path := filepath.Join(GinkgoT().TempDir(), "run.jsonl")
		target, stop := Fake(features.HTTP, fakeserver.Options{Protected: true})
		defer stop()
		target.GetToken = func(context.Context) (string, error) { return fakeserver.Token, nil }
		Judge(target, suites.Options{Record: path, Rules: []string{"auth-*"}})
		Expect(os.ReadFile(path)).To(And(ContainSubstring(`"Authorization":["[redacted]"]`), Not(ContainSubstring(fakeserver.Token))))
	})

	It("is refused before the run if it cannot be written", func() {
		_, err := suites.Run(context.Background(), suites.Target{Command: []string{"never-started"}},
			suites.Options{Record: filepath.Join(GinkgoT().TempDir(), "missing", "run.jsonl")})
		Expect(err).To(MatchError(os.ErrNotExist))
	})
})

// exchange is an HTTP exchange of a real host, which marks nothing.
type exchange struct {
	verb, path, session, sent string
	status                    int
	header                    []string // of the response, in pairs
	received                  []string
	ended                     string
}

func (e exchange) entries(stream int) []transcript.Entry {
	request := transcript.Entry{Kind: transcript.Request, Method: e.verb, URL: "http://127.0.0.1" + e.path, Data: []byte(e.sent), Header: map[string][]string{
		"Accept": {"application/json, text/event-stream"}, protocol.HeaderSessionID: {e.session},
	}}
	response := transcript.Entry{Kind: transcript.Response, Status: e.status, Header: map[string][]string{}}
	for pair := range slices.Chunk(e.header, 2) {
		response.Header.Set(pair[0], pair[1])
	}
	entries := []transcript.Entry{request, response}
	for _, piece := range e.received {
		entries = append(entries, transcript.Entry{Kind: transcript.Received, Data: []byte(piece)})
	}
	entries = append(entries, transcript.Entry{Kind: transcript.Ended, Note: e.ended})
	for i := range entries {
		entries[i].Conn, entries[i].Stream = 1, stream
	}
	return entries
}

var _ = Describe("the audit of a host's traffic", func() {
	const (
		initialize  = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{}}}`
		initialized = `{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"resources":{}},"serverInfo":{"name":"s","version":"1"}}}`
		call        = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"slow"}}`
		meta        = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}`
		byServer    = transcript.EndedByServer
	)
	asJSON, asEvents := []string{"Content-Type", "application/json"}, []string{"Content-Type", "text/event-stream", "X-Accel-Buffering", "no"}
	opening := func(session string) exchange {
		return exchange{"POST", "/mcp", "", initialize, 200, append(slices.Clip(asJSON), protocol.HeaderSessionID, session), []string{initialized}, byServer}
	}
	recordingOf := func(exchanges ...exchange) (recording []transcript.Entry) {
		for i, e := range exchanges {
			recording = append(recording, e.entries(i+1)...)
		}
		return recording
	}
	expectClean := func(recording []transcript.Entry) {
		GinkgoHelper()
		audit := audited(recording)
		Expect(audit.Problem).To(BeNil())
		Expect(audit.Revisions).To(Equal([]protocol.Revision{"2025-06-18"}))
		Expect(MessagesOf(audit, reports.Fail, reports.Warn, reports.Advice, reports.Error)).To(BeEmpty())
	}
	asking := exchange{"GET", "/mcp", "a", "", 200, asEvents, []string{"id: 1\ndata: " + `{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n\n"}, transcript.EndedByClient}
	askingAnother := asking
	askingAnother.session = "b"

	DescribeTable("raises no false alarm about", func(more ...exchange) {
		expectClean(recordingOf(append([]exchange{opening("a")}, more...)...))
	},
		Entry("OAuth",
			exchange{"POST", "/mcp", "a", call, 401, asJSON, []string{`{"error":"invalid_token"}`}, byServer},
			exchange{"GET", "/.well-known/oauth-protected-resource", "", "", 200, asJSON, []string{`{"resource":"x"}`}, byServer},
			exchange{"POST", "/register", "", `{"client_name":"c"}`, 201, asJSON, []string{`{"client_id":"c"}`}, byServer},
			exchange{"GET", "/authorize", "", "", 302, []string{"Location", "http://127.0.0.1/back"}, nil, byServer},
			exchange{"POST", "/token", "", "grant_type=refresh_token", 500, asJSON, []string{`{"error":"server_error"}`}, byServer}),
		Entry("a hang-up in the middle of an event",
			exchange{"POST", "/mcp", "a", call, 200, asEvents, []string{`data: {"jsonrpc":"2.0","id":1,"result":{"content":[]}}` + "\n"}, transcript.EndedByClient}),
		Entry("a refused discovery",
			exchange{"POST", "/mcp", "", `{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{` + meta + `}}`, 400, asJSON,
				[]string{`{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"no session"}}`}, byServer}),
		Entry("two sessions with the same ids", opening("b"), asking, askingAnother),
		Entry("a secret that was taken out of a URI",
			exchange{"POST", "/mcp", "a", `{"jsonrpc":"2.0","id":1,"method":"resources/list"}`, 200, asJSON,
				[]string{`{"jsonrpc":"2.0","id":1,"result":{"resources":[{"name":"db","uri":"db://me:[redacted]@host/x"}]}}`}, byServer}),
	)

	It("blames the server for a reply that ends empty, unless the host ended the session", func() {
		empty := exchange{"POST", "/mcp", "a", call, 200, asEvents, nil, byServer}
		recording := recordingOf(opening("a"), empty)
		Expect(BrokenRules(audited(recording))).To(HaveKey("request-answered"))
		expectClean(slices.Insert(recording, len(recording)-1, exchange{"DELETE", "/mcp", "a", "", 200, nil, nil, byServer}.entries(9)...))
	})

	It("blames a process for a line of text, and not for a message that a signal cut short", func() {
		ending := func(output string) []transcript.Entry {
			return []transcript.Entry{
				{Kind: transcript.Started}, {Kind: transcript.Sent, Data: []byte(initialize + "\n")}, {Kind: transcript.Received, Data: []byte(initialized + "\n")},
				{Kind: transcript.Sent, Data: []byte(call + "\n")}, {Kind: transcript.Received, Data: []byte(output)}, {Kind: transcript.Ended, Note: "signal: terminated"},
			}
		}
		expectClean(ending(`{"jsonrpc":"2.0","id":1,"res`))
		Expect(BrokenRules(audited(ending("the key is [redacted]\n")))).To(HaveKeyWithValue("stdout-only-messages", ContainSubstring("the key is [redacted]")))
	})

	It("keeps apart two clients of 2026-07-28 that use the same id", func() {
		const tag = `"_meta":{"io.modelcontextprotocol/subscriptionId":1}`
		listening := func(list string) exchange {
			filter := fmt.Sprintf(`"notifications":{"%sListChanged":true}`, list)
			return exchange{"POST", "/mcp", "", `{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{` + filter + "," + meta + `}}`, 200, asEvents, []string{
				`data: {"jsonrpc":"2.0","method":"notifications/subscriptions/acknowledged","params":{` + filter + "," + tag + "}}\n\n",
				`data: {"jsonrpc":"2.0","method":"notifications/` + list + `/list_changed","params":{` + tag + "}}\n\n",
				`data: {"jsonrpc":"2.0","id":1,"result":{"resultType":"complete",` + tag + "}}\n\n",
			}, byServer}
		}
		audit := audited(recordingOf(listening("tools"), listening("prompts")))
		Expect(resultOf(audit, "listen-filter-respected").Verdict).To(Equal(reports.Pass))
		Expect(resultOf(audit, "listen-notifications-tagged").Verdict).To(Equal(reports.Pass))
	})

	DescribeTable("says what it could not judge", func(cause string, exchanges ...exchange) {
		audit := audited(recordingOf(exchanges...))
		Expect(audit.Problem).To(HaveField("Cause", ContainSubstring(cause)))
		Expect(BrokenRules(audit)).To(BeEmpty())
	},
		Entry("nothing", "no MCP request"),
		Entry("only refusals", "no MCP request", exchange{"POST", "/mcp", "", initialize, 401, nil, nil, byServer}),
		Entry("a session from before the recording", "lacks the handshake",
			exchange{"POST", "/mcp", "old", call, 200, asJSON, []string{strings.Replace(initialized, `"id":0`, `"id":1`, 1)}, byServer}),
	)
})
