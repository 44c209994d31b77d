package fakeserver_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
)

// anyEra hides from a spec how its revision words a request, and how it asks for input.
type anyEra struct {
	webClient
	revision     protocol.Revision
	capabilities string
}

func (c webClient) inEra(revision protocol.Revision, capabilities string) anyEra {
	if !revision.Modern() {
		c = c.with(protocol.HeaderSessionID, c.post(capableHandshake(capabilities)).Header.Get(protocol.HeaderSessionID))
		c.post(initialized)
	}
	return anyEra{c, revision, capabilities}
}

// prepare takes params as modern does.
func (c anyEra) prepare(method, params string) (webClient, string) {
	if !c.revision.Modern() {
		return c.webClient, request(method, `{`+params+`"_meta":{"progressToken":"p"}}`)
	}
	body := modern(method, params, c.capabilities, fmt.Sprintf(`"progressToken":"p",%q:"debug",`, protocol.MetaLogLevel))
	return c.mirroring(body), body
}

func (c anyEra) send(method, params string) webReply {
	client, body := c.prepare(method, params)
	return client.post(body)
}

func (c anyEra) start(method, params string) eventStream {
	client, body := c.prepare(method, params)
	return client.stream(http.MethodPost, body)
}

func doing(it string) string { return fmt.Sprintf(`"name":"do","arguments":{"it":%q},`, it) }

func (c anyEra) do(it string) webReply { return c.send("tools/call", doing(it)) }

func (c anyEra) onStdin(it string) io.Reader {
	_, lines := c.prepare("tools/call", doing(it))
	if !c.revision.Modern() {
		lines = initialize(c.revision) + "\n" + lines
	}
	return strings.NewReader(lines)
}

// converse answers what the server asks by its method, and returns the last result.
func (c anyEra) converse(answers map[string]string) string {
	GinkgoHelper()
	for stream := c.start("tools/call", doing("ask")); ; {
		m := stream.next()
		var round struct {
			State    string `json:"requestState"`
			Requests map[string]struct {
				Method string `json:"method"`
			} `json:"inputRequests"`
		}
		if m.IsRequest() {
			c.post(result(m.ID, answers[m.Method]))
			continue
		}
		if Expect(protocol.Unmarshal(m.Result, &round)).To(Succeed()); round.State == "" {
			return string(m.Result)
		}
		responses := map[string]jsontext.Value{}
		for key, asked := range round.Requests {
			responses[key] = jsontext.Value(answers[asked.Method])
		}
		encoded, err := protocol.Marshal(responses)
		Expect(err).NotTo(HaveOccurred())
		retry := func(state string) string {
			return fmt.Sprintf(`%s"inputResponses":%s,"requestState":%q,`, doing("ask"), encoded, state)
		}
		Expect(c.send("tools/call", retry("x"+round.State)).message().Error).To(HaveField("Code", protocol.CodeInvalidParams))
		stream = c.start("tools/call", retry(round.State))
	}
}

var _ = DescribeTableSubtree("A script in YAML", func(revision protocol.Revision) {
	var (
		server      *fakeserver.HTTPServer
		sessionless webClient
		client      anyEra
	)
	says := func(text string) OmegaMatcher { return HaveField("Body", ContainSubstring(text)) }
	BeforeEach(func() {
		script, err := fakeserver.ReadScript("testdata/abilities.yaml")
		Expect(err).NotTo(HaveOccurred())
		server, sessionless = listening(fakeserver.Options{Script: script})
		client = sessionless.inEra(revision, everyCapability)
	})

	It("declares tools, resources, templates, prompts and completions", func() {
		Expect(client.do("nothing")).To(says("unscripted"))
		Expect(client.send("resources/read", `"uri":"note://a",`)).To(says(`"text":"old"`))
		Expect(client.send("resources/read", `"uri":"day://Monday",`)).To(says("It is Monday"))
		Expect(client.send("prompts/list", "")).To(says("greet"))
		Expect(client.send("completion/complete", `"ref":{"type":"ref/prompt","name":"greet"},"argument":{"name":"who","value":"a"},`)).
			To(says(`["Ada","Alan"]`))
	})

	It("matches on the method, the name, the capabilities and the nth call", func() {
		Expect(client.send("prompts/get", `"name":"greet",`)).To(says("by method"))
		Expect(client.send("resources/read", `"uri":"day://off",`)).To(says("by name"))
		Expect(client.do("capable")).To(says("by capability"))
		Expect(sessionless.inEra(revision, "{}").do("capable")).To(says("unscripted"))
		Expect([]webReply{client.do("again"), client.do("again"), client.do("again")}).
			To(HaveExactElements(says("unscripted"), says("the second time"), says("unscripted")))
	})

	It("replies, fails, and sends progress and logs", func() {
		Expect(client.do("reply")).To(says(`"isError":true`))
		Expect(client.do("fail")).To(says(`{"code":-32603,"message":"Overloaded","data":{"load":9}}`))
		stream := client.start("tools/call", doing("report"))
		Expect(stream.next().Params).To(MatchJSON(`{"progressToken":"p","progress":1,"total":2}`))
		Expect(stream.next().Params).To(MatchJSON(`{"level":"error","data":"Uh-oh"}`))
		Expect(stream.next().Result).To(ContainSubstring("unscripted"))
	})

	It("delays, so that a client can cancel", func(ctx context.Context) {
		poster, body := client.prepare("tools/call", doing("delay"))
		_, stream := poster.open(http.MethodPost, body)
		if revision.Modern() {
			Expect(stream.(io.Closer).Close()).To(Succeed())
		} else {
			client.post(cancelFirst)
		}
		Expect(server.Await(ctx, cancelled)).To(HaveField("Body", BeEquivalentTo(body)))
	}, SpecTimeout(time.Minute))

	It("asks over several rounds, and matches on the answers", func() {
		Expect(client.converse(map[string]string{
			protocol.MethodElicit:        `{"action":"accept","content":{"name":"Ada"}}`,
			protocol.MethodCreateMessage: `{"role":"assistant","model":"m","content":{"type":"text","text":"Hello"}}`,
			protocol.MethodListRoots:     `{"roots":[{"uri":"file:///home"}]}`,
		})).To(ContainSubstring("Hello Ada in file:///home"))
		Expect(client.converse(map[string]string{protocol.MethodElicit: `{"action":"decline"}`})).To(ContainSubstring("by answer"))
	})

	It("changes lists, tells a client that listens, and expires what that client holds", func() {
		var news eventStream
		if revision.Modern() {
			news = client.start("subscriptions/listen", `"notifications":{"toolsListChanged":true},`)
			Expect(news.next().Method).To(Equal(protocol.NotifyAcknowledged))
		} else {
			news = client.stream(http.MethodGet, "")
		}
		client.do("change")
		Expect(news.next().Method).To(Equal(protocol.NotifyToolsChanged))
		Expect(client.send("tools/list", "")).To(says(`"name":"new"`))
		Expect(client.send("prompts/list", "")).To(says(`"prompts":[]`))
		Expect(client.send("resources/read", `"uri":"note://a",`)).To(says(`"text":"new"`))

		if client.do("expire"); revision.Modern() {
			Expect(news.next().IsResponse()).To(BeTrue())
			news.expectEnd()
		} else {
			Expect(client.send("tools/list", "").Status).To(Equal(http.StatusNotFound))
		}
	})

	It("sets a status and a header, and writes raw bytes", func() {
		Expect(client.do("refuse")).To(And(HaveField("Status", 429), HaveField("Header", HaveKeyWithValue("Retry-After", []string{"3"}))))
		Expect(client.do("raw").Body).To(Equal("data: 1\r"))
	})

	It("writes each chunk by itself", func(ctx context.Context) {
		var out writes
		Expect(server.ServeStdio(ctx, client.onStdin("raw"), &out)).To(Succeed())
		Expect(strings.Join(out, "|")).To(HaveSuffix("data|: |1\r"))
	})

	It("cuts the connection", func() {
		stream := client.start("tools/call", doing("cut"))
		Expect(stream.next().Method).To(Equal("last"))
		Expect(stream.Next()).Error().To(MatchError(io.ErrUnexpectedEOF))
	})

	It("exits", func(ctx context.Context) {
		Expect(server.ServeStdio(ctx, client.onStdin("exit"), io.Discard)).To(Equal(&fakeserver.ExitError{Code: 7}))
		Expect(server.Wait()).To(Equal(&fakeserver.ExitError{Code: 7}))
	})

	It("names the reactions that never ran", func() {
		Expect(server.CheckReactionsUsed()).To(MatchError(ContainSubstring(`reactions[0] never ran: {"method":"prompts/get"}`)))
		client.send("prompts/get", `"name":"greet",`)
		Expect(server.CheckReactionsUsed()).To(MatchError(HavePrefix("fakeserver: reactions[1] never ran")))
	})
}, Entry("in 2025-11-25", protocol.LatestLegacy), Entry("in 2026-07-28", protocol.LatestModern))

type writes []string

func (w *writes) Write(data []byte) (int, error) {
	*w = append(*w, string(data))
	return len(data), nil
}
