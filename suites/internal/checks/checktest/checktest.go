// Package checktest judges a passive rule on a transcript of a few lines, with no server.
package checktest

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Wire is a transcript behind a correct opening. Each of its Lines is one of these, where N numbers an HTTP exchange:
//
//	> TEXT                      a line to stdin; with >! it is a negative probe
//	< TEXT                      a line of stdout
//	N> POST TEXT | NAME: VALUE  a request, with any headers; also GET and DELETE, and N>! for a negative probe
//	N= 200 TYPE | NAME: VALUE   its status and Content-Type, with any headers
//	N< TEXT                     a piece of its body, in which \n is a line break
//	N. server                   the server ends it; or the client
//	+ 600ms                     time passes
type Wire struct {
	Revision protocol.Revision
	// Server and Client are the capabilities, as JSON. In 2026-07-28 each request gets the client's.
	Server, Client string
	Lines          string
}

// Judge returns the result of one rule.
func (w Wire) Judge(rule string) reports.Result {
	GinkgoHelper()
	report, err := suites.Audit(context.Background(), "wire", w.entries(), suites.Options{Rules: []string{rule}, Revisions: []protocol.Revision{w.Revision}})
	Expect(err).NotTo(HaveOccurred())
	Expect(report.Targets).To(HaveExactElements(HaveField("Results", HaveLen(1))))
	return report.Targets[0].Results[0]
}

// HasVerdict is the body of a table of specs.
func HasVerdict(rule string, want reports.Verdict, wire Wire) {
	GinkgoHelper()
	result := wire.Judge(rule)
	Expect(result.Verdict).To(Equal(want), result.Message)
}

var (
	linePattern = regexp.MustCompile(`^(\d*)(>!|[><=.+]) ?(.*)$`)
	httpLine    = regexp.MustCompile(`(?m)^\s*\d+>`)
)

const sessionID = "session"

func (w Wire) opening() string {
	request := `{"jsonrpc":"2.0","id":"opening","method":"initialize","params":{"protocolVersion":"` + string(w.Revision) + `","capabilities":` + cmp.Or(w.Client, "{}") + `}}`
	result := `"protocolVersion":"` + string(w.Revision) + `","serverInfo":{"name":"wire","version":"1"}`
	if w.Revision.Modern() {
		request = `{"jsonrpc":"2.0","id":"opening","method":"server/discover"}`
		result = `"resultType":"complete","ttlMs":0,"cacheScope":"public","supportedVersions":["` + string(w.Revision) + `"]`
	}
	response := `{"jsonrpc":"2.0","id":"opening","result":{` + result + `,"capabilities":` + cmp.Or(w.Server, "{}") + `}}`
	if !httpLine.MatchString(w.Lines) {
		return "> " + request + "\n< " + response + "\n"
	}
	header := " | " + protocol.HeaderSessionID + ": " + sessionID
	if w.Revision.Modern() {
		header = ""
	}
	return "99> POST " + request + "\n99= 200 application/json" + header + "\n99< " + response + "\n99. server\n"
}

func (w Wire) entries() (entries []transcript.Entry) {
	var now time.Duration
	for line := range strings.Lines(w.opening() + w.Lines) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		parts := linePattern.FindStringSubmatch(line)
		Expect(parts).NotTo(BeNil(), "no line of a wire: %s", line)
		stream, _ := strconv.Atoi(parts[1]) // 0 on stdio
		entry, text := transcript.Entry{At: now, Conn: 1, Stream: stream}, parts[3]
		switch parts[2] {
		case "+":
			pause, err := time.ParseDuration(text)
			Expect(err).NotTo(HaveOccurred())
			now += pause
			continue
		case ">", ">!":
			entry.Mark = transcript.Mark{Call: len(entries) + 1, Negative: parts[2] == ">!"}
			w.fillSent(&entry, text)
		case "=":
			text, entry.Header = cutHeaders(text)
			status, mediaType, _ := strings.Cut(text, " ")
			entry.Kind = transcript.Response
			if entry.Status, _ = strconv.Atoi(status); mediaType != "" {
				entry.Header.Set("Content-Type", mediaType)
			}
		case "<":
			if entry.Kind, entry.Data = transcript.Received, []byte(strings.ReplaceAll(text, `\n`, "\n")); stream == 0 {
				entry.Data = append(entry.Data, '\n')
			}
		case ".":
			entry.Kind, entry.Note = transcript.Ended, "closed by "+text
		}
		entries = append(entries, entry)
	}
	return entries
}

func (w Wire) fillSent(entry *transcript.Entry, text string) {
	if entry.Stream == 0 {
		entry.Kind, entry.Data = transcript.Sent, []byte(w.withMeta(text)+"\n")
		return
	}
	text, entry.Header = cutHeaders(text)
	verb, body, _ := strings.Cut(text, " ")
	entry.Kind, entry.Method, entry.URL, entry.Data = transcript.Request, verb, "http://127.0.0.1/mcp", []byte(w.withMeta(body))
	if !w.Revision.Modern() && entry.Mark.Call > 1 && entry.Header.Get(protocol.HeaderSessionID) == "" {
		entry.Header.Set(protocol.HeaderSessionID, sessionID)
	}
}

func cutHeaders(text string) (string, http.Header) {
	parts, header := strings.Split(text, " | "), http.Header{}
	for _, line := range parts[1:] {
		name, value, _ := strings.Cut(line, ":")
		header.Add(name, strings.TrimSpace(value))
	}
	return parts[0], header
}

// withMeta gives a request of 2026-07-28 the keys of _meta that it needs and lacks.
func (w Wire) withMeta(text string) string {
	value, _ := tree.Parse([]byte(text)) // what is no request stays as it is
	request := tree.AsObject(value)
	if !w.Revision.Modern() || !request.Has("id") || !request.Has("method") {
		return text
	}
	meta := tree.Object{protocol.MetaProtocolVersion: w.Revision, protocol.MetaClientCapabilities: jsontext.Value(cmp.Or(w.Client, "{}"))}
	maps.Copy(meta, request.Object("params", "_meta"))
	return tree.Show(request.With("params", request.Object("params").With("_meta", meta)))
}
