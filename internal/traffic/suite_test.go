package traffic_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func TestTraffic(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "traffic")
}

const (
	revision   = protocol.Rev20251125
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`
	modernMeta = `{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}`
	sessionID  = protocol.HeaderSessionID
)

func request(id, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`, id, method, params)
}

func notification(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":%q,"params":%s}`, method, params)
}

func ping(id string) string   { return request(id, "ping", "{}") }
func result(id string) string { return `{"jsonrpc":"2.0","id":` + id + `,"result":{}}` }

func failure(id string, code int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":"No"}}`, id, code)
}

// process makes a transcript of stdio. The client's lines start with "> ".
func process(lines ...string) (entries []transcript.Entry) {
	for _, line := range lines {
		entry := transcript.Entry{Kind: transcript.Received}
		text, sent := strings.CutPrefix(line, "> ")
		if entry.Data = []byte(text + "\n"); sent {
			entry.Kind = transcript.Sent
		}
		entries = append(entries, entry)
	}
	return entries
}

// afterHandshake is the log of a process. Its first exchange and its first frame are the handshake.
func afterHandshake(lines ...string) *traffic.Log {
	return traffic.Read(process(append([]string{"> " + initialize, result("0")}, lines...)...))
}

// web is an HTTP exchange: a POST if it sends something, and otherwise a GET.
type web struct {
	path, sent    string
	header, reply []string // in pairs
	status        int
	body          string
	events        []string
	conn          int
	mark          transcript.Mark
}

func headerOf(pairs ...string) http.Header {
	header := http.Header{}
	for pair := range slices.Chunk(pairs, 2) {
		header.Set(pair[0], pair[1])
	}
	return header
}

func overHTTP(exchanges ...web) (entries []transcript.Entry) {
	for i, w := range exchanges {
		add := func(entry transcript.Entry) {
			entry.Conn, entry.Stream = w.conn, i+1
			entries = append(entries, entry)
		}
		method, header, reply := http.MethodGet, headerOf(w.header...), headerOf(w.reply...)
		if header.Set("Accept", "text/event-stream"); w.sent != "" {
			method = http.MethodPost
		}
		if w.events != nil {
			reply.Set("Content-Type", "text/event-stream")
		}
		add(transcript.Entry{Kind: transcript.Request, Method: method, URL: "http://127.0.0.1" + w.path, Header: header, Data: []byte(w.sent), Mark: w.mark})
		add(transcript.Entry{Kind: transcript.Response, Status: max(w.status, http.StatusOK), Header: reply})
		if w.body != "" {
			add(transcript.Entry{Kind: transcript.Received, Data: []byte(w.body)})
		}
		for _, event := range w.events {
			add(transcript.Entry{Kind: transcript.Received, Data: []byte(event + "\n\n")})
		}
		add(transcript.Entry{Kind: transcript.Ended, Note: transcript.EndedByServer})
	}
	return entries
}

func opening(id string) web {
	return web{sent: initialize, reply: []string{sessionID, id}, body: result("0")}
}

func live(log *traffic.Log, entries []transcript.Entry) *traffic.Log {
	for _, entry := range entries {
		log.Add(entry)
	}
	return log
}

func callOf(log *traffic.Log, exchange int) *traffic.Call    { return log.Exchanges()[exchange].Calls[0] }
func messageOf(log *traffic.Log, frame int) *traffic.Message { return log.Frames()[frame].Messages[0] }
