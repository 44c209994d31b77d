// Command hostile is a small MCP server that turns on its client in the way that -case names.
// It shares no code with the project, and speaks both eras, on stdio or with -http on loopback.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"sync"
)

// request is a message of the client, and the way back to it.
type request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		Name, Cursor    string
		ProtocolVersion string `json:"protocolVersion"`
	} `json:"params"`

	out io.Writer
	// web and head are nil on stdio.
	web  http.ResponseWriter
	head *http.Request
}

var (
	chosen   = flag.String("case", "", "how to misbehave")
	overHTTP = flag.Bool("http", false, "serve /mcp on a free loopback port, not on stdio")
)

func main() {
	flag.Parse()
	if atStart := startCases[*chosen]; atStart != nil {
		atStart()
	} else if requestCases[*chosen] == nil {
		log.Fatalf("no case is named %q", *chosen)
	}
	if !*overHTTP {
		serveStdio()
		return
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("peer listening at", listener.Addr())
	log.Fatal(http.Serve(listener, http.HandlerFunc(serveHTTP)))
}

func serveStdio() {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 4<<20)
	for lines.Scan() {
		if r := (request{out: os.Stdout}); json.Unmarshal(lines.Bytes(), &r) == nil && r.ID != nil && r.Method != "" {
			r.serve()
		}
	}
	afterInput.Wait()
}

// afterInput keeps the process alive once stdin has ended.
var afterInput sync.WaitGroup

func serveHTTP(w http.ResponseWriter, head *http.Request) {
	r := request{out: w, web: w, head: head}
	switch {
	case head.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case json.NewDecoder(head.Body).Decode(&r) != nil:
		w.WriteHeader(http.StatusBadRequest)
	case r.ID == nil || r.Method == "":
		w.WriteHeader(http.StatusAccepted)
	default:
		w.Header().Set("Content-Type", "application/json")
		r.serve()
	}
}

func (r request) serve() {
	if misbehave := requestCases[*chosen]; misbehave == nil || !misbehave(r) {
		r.write(r.correctResponse())
	}
}

func (r request) correctResponse() string {
	const capabilities = `"capabilities":{"tools":{},"logging":{}}`
	switch r.Method {
	case "initialize":
		return r.result(capabilities + `,"protocolVersion":"2025-11-25","serverInfo":{"name":"hostile","version":"1"}`)
	case "server/discover":
		return r.result(capabilities + `,"supportedVersions":["2026-07-28","2025-11-25"]`)
	case "ping", "logging/setLevel":
		return r.response(`"result":{}`)
	case "tools/list":
		return r.result(`"tools":[` + tool("work", `{"type":"object"}`) + `]`)
	case "tools/call":
		if r.callsWork() {
			return r.result(`"content":[],"structuredContent":{"text":"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!"}`)
		}
		return r.response(`"error":{"code":-32602,"message":"Unknown tool"}`)
	}
	return r.response(`"error":{"code":-32601,"message":"Method not found"}`)
}

func (r request) callsWork() bool { return r.Method == "tools/call" && r.Params.Name == "work" }

func tool(name, schema string) string {
	return fmt.Sprintf(`{"name":%q,"annotations":{"readOnlyHint":true},"inputSchema":%s,"outputSchema":%[2]s}`, name, schema)
}

func (r request) response(member string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", r.ID, member)
}

func (r request) result(members string) string {
	return r.response(`"result":{"resultType":"complete","ttlMs":0,"cacheScope":"public",` + members + `}`)
}

// write reports whether the client is still there.
func (r request) write(text string) bool {
	_, err := io.WriteString(r.out, text)
	return err == nil
}
