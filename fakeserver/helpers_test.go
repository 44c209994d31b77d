package fakeserver_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

const (
	everyCapability = `{"sampling":{},"elicitation":{},"roots":{}}`
	cancelFirst     = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`
)

// scripted reads a script from JSON, which also shows that all of it is plain data.
func scripted(text string) fakeserver.Options {
	GinkgoHelper()
	var options fakeserver.Options
	Expect(json.Unmarshal([]byte(text), &options.Script, json.RejectUnknownMembers(true))).To(Succeed())
	return options
}

func reacting(method, steps string) fakeserver.Options {
	GinkgoHelper()
	return scripted(fmt.Sprintf(`{"reactions":[{"when":{"method":%q},"steps":[%s]}]}`, method, steps))
}

// at returns the JSON at a path, or "" if there is none.
func at(value []byte, path ...string) string {
	for _, name := range path {
		var members map[string]jsontext.Value
		_ = protocol.Unmarshal(value, &members) // what is no object has no members
		value = members[name]
	}
	return string(value)
}

// modern makes a request of 2026-07-28. params are members, each followed by a comma.
func modern(method, params, capabilities string, moreMeta ...string) string {
	return request(method, fmt.Sprintf(`{%s"_meta":{%s%q:"2026-07-28",%q:%s}}`, params, strings.Join(moreMeta, ""),
		protocol.MetaProtocolVersion, protocol.MetaClientCapabilities, capabilities))
}

func result(id protocol.ID, value string) string {
	return string(protocol.Message{ID: id, Result: jsontext.Value(value)}.Encode())
}

func (c pipeClient) next() protocol.Message {
	GinkgoHelper()
	line, err := c.stdout.ReadString('\n')
	Expect(err).NotTo(HaveOccurred())
	return decode(line)
}

func capableHandshake(capabilities string) string {
	return strings.Replace(initialize(protocol.LatestLegacy), `"capabilities":{}`, `"capabilities":`+capabilities, 1)
}

func capable(options fakeserver.Options, capabilities string) pipeClient {
	client := overPipes(options)
	client.ask(capableHandshake(capabilities))
	client.tell(initialized)
	return client
}

func listening(options fakeserver.Options) (*fakeserver.HTTPServer, webClient) {
	server := fakeserver.Start(options)
	DeferCleanup(server.Close)
	return server, webClient{server.URL, http.Header{"Content-Type": {"application/json"}}}
}

// mirroring adds the headers that a modern request needs.
func (c webClient) mirroring(body string) webClient {
	m := decode(body)
	c = c.with(protocol.HeaderProtocolVersion, "2026-07-28").with(protocol.HeaderMethod, m.Method)
	if name := cmp.Or(at(m.Params, "name"), at(m.Params, "uri")); name != "" {
		c = c.with(protocol.HeaderName, strings.Trim(name, `"`))
	}
	return c
}

func (c webClient) postModern(body string) webReply { return c.mirroring(body).post(body) }

// message is the last one of the reply.
func (r webReply) message() protocol.Message {
	GinkgoHelper()
	if r.Header.Get("Content-Type") != sse.MediaType {
		return decode(r.Body)
	}
	events := r.events()
	Expect(events).NotTo(BeEmpty())
	return decode(string(events[len(events)-1].Data))
}

type eventStream struct{ *sse.Reader }

func (c webClient) stream(method, body string) eventStream {
	GinkgoHelper()
	reply, events := c.open(method, body)
	Expect(reply.Header.Get("Content-Type")).To(Equal(sse.MediaType))
	return eventStream{sse.NewReader(events, 1<<20)}
}

func (s eventStream) next() protocol.Message {
	GinkgoHelper()
	for {
		event, err := s.Next()
		Expect(err).NotTo(HaveOccurred())
		if event.IsMessage() {
			return decode(string(event.Data))
		}
	}
}

func (s eventStream) expectEnd() {
	GinkgoHelper()
	Expect(s.Next()).Error().To(MatchError(io.EOF))
}

func cancelled(r fakeserver.Received) bool { return r.Cancelled }
