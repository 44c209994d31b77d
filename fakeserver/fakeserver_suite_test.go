package fakeserver_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

func TestFakeserver(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "fakeserver")
}

const (
	ping        = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	pong        = `{"jsonrpc":"2.0","id":1,"result":{}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

func request(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
}

func initialize(revision protocol.Revision) string {
	return request("initialize",
		fmt.Sprintf(`{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"test","version":"1"}}`, revision))
}

func decode(text string) protocol.Message {
	GinkgoHelper()
	message, err := protocol.Decode([]byte(text))
	Expect(err).NotTo(HaveOccurred(), text)
	return message
}

func newServer(options fakeserver.Options) *fakeserver.Server {
	GinkgoHelper()
	server, err := fakeserver.New(options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(server.Close)
	return server
}

// pipeClient talks to ServeStdio.
type pipeClient struct {
	stdin  io.WriteCloser
	stdout *bufio.Reader
}

func overPipes(options fakeserver.Options) pipeClient {
	server := newServer(options)
	serverIn, stdin := io.Pipe()
	stdout, serverOut := io.Pipe()
	DeferCleanup(stdin.Close)
	DeferCleanup(stdout.Close)
	go func() { serverOut.CloseWithError(server.ServeStdio(GinkgoTB().Context(), serverIn, serverOut)) }()
	return pipeClient{stdin, bufio.NewReader(stdout)}
}

func afterHandshake(revision protocol.Revision, options fakeserver.Options) pipeClient {
	GinkgoHelper()
	client := overPipes(options)
	Expect(decode(client.ask(initialize(revision))).Error).To(BeNil())
	client.tell(initialized)
	return client
}

func (c pipeClient) tell(line string) {
	GinkgoHelper()
	Expect(io.WriteString(c.stdin, line+"\n")).Error().NotTo(HaveOccurred())
}

func (c pipeClient) ask(line string) string {
	GinkgoHelper()
	c.tell(line)
	reply, err := c.stdout.ReadString('\n')
	Expect(err).NotTo(HaveOccurred())
	return reply
}

func (c pipeClient) call(method, params string) protocol.Message {
	GinkgoHelper()
	return decode(c.ask(request(method, params)))
}

// webClient sends its header with every request.
type webClient struct {
	url    string
	header http.Header
}

type webReply struct {
	Status int
	Header http.Header
	Body   string
}

func overHTTP(options fakeserver.Options) webClient {
	server := fakeserver.Start(options)
	DeferCleanup(server.Close)
	return webClient{server.URL, http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}}
}

func (c webClient) with(name, value string) webClient {
	c.header = c.header.Clone()
	c.header.Set(name, value)
	return c
}

func (c webClient) inSession(revision protocol.Revision) webClient {
	GinkgoHelper()
	reply := c.post(initialize(revision))
	Expect(reply.Status).To(Equal(http.StatusOK))
	return c.with(protocol.HeaderSessionID, reply.Header.Get(protocol.HeaderSessionID)).
		with(protocol.HeaderProtocolVersion, string(revision))
}

// open returns at the headers. The body is closed when the spec ends.
func (c webClient) open(method, body string) (webReply, io.Reader) {
	GinkgoHelper()
	req, err := http.NewRequest(method, c.url, strings.NewReader(body))
	Expect(err).NotTo(HaveOccurred())
	req.Header = c.header
	response, err := http.DefaultClient.Do(req) //nolint:bodyclose // closed by DeferCleanup below
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { response.Body.Close() })
	return webReply{Status: response.StatusCode, Header: response.Header}, response.Body
}

func (c webClient) do(method, body string) webReply {
	GinkgoHelper()
	reply, stream := c.open(method, body)
	text, err := io.ReadAll(stream)
	Expect(err).NotTo(HaveOccurred())
	reply.Body = string(text)
	return reply
}

func (c webClient) post(body string) webReply {
	GinkgoHelper()
	return c.do(http.MethodPost, body)
}

func (r webReply) events() (events []sse.Event) {
	reader := sse.NewReader(bytes.NewBufferString(r.Body), len(r.Body))
	for event, err := reader.Next(); err == nil; event, err = reader.Next() {
		events = append(events, event)
	}
	return events
}
