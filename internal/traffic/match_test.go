package traffic_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

var inSession = []string{sessionID, "x"}

var _ = Describe("A response", func() {
	// want has the index of the exchange that each message after the handshake answers, or -1.
	DescribeTable("answers a request", func(want []int, lines ...string) {
		log := afterHandshake(lines...)
		var got []int
		for _, message := range log.View(revision).Messages[1:] {
			got = append(got, slices.IndexFunc(log.Exchanges(), func(e *traffic.Exchange) bool { return slices.Contains(e.Calls, message.Answers) }))
		}
		Expect(got).To(Equal(want))
	},
		Entry("by its id, in any order", []int{2, 1}, "> "+ping("1"), "> "+ping(`"1"`), result(`"1"`), result("1")),
		Entry("whose id it has turned into a string or a number", []int{2, 1}, "> "+ping("1"), "> "+ping(`"2"`), result("2"), result(`"1"`)),
		Entry("by all the digits of its id", []int{1, 2},
			"> "+ping("9007199254740993"), "> "+ping("9007199254740992"), result("9007199254740993"), result("9007199254740992")),
		Entry("with a stray id, if nothing else ever does", []int{2, 1}, "> "+ping("1"), "> "+ping("2"), result("99"), result("1")),
		Entry("not if that came later", []int{-1}, result("99"), "> "+ping("1")),
		Entry("not if that was cancelled", []int{-1}, "> "+ping("1"), "> "+notification(protocol.NotifyCancelled, `{"requestId":1}`), result("99")),
		Entry("that could not be read", []int{1, 2}, "> {broken", "> "+ping("1"), failure("null", protocol.CodeParseError), result("1")),
		Entry("or a notification, if it has no id", []int{1}, "> "+notification("unknown", "{}"), failure("null", protocol.CodeMethodNotFound)),
	)

	It("is a repeat after the first", func() {
		log := afterHandshake("> "+ping("1"), result("1"), result("1"))
		Expect(callOf(log, 1).Response).To(BeIdenticalTo(messageOf(log, 1)))
		Expect([]bool{messageOf(log, 1).Repeat, messageOf(log, 2).Repeat}).To(Equal([]bool{false, true}))
	})

	It("with a stray id is offered to a request that still waits, unless a notification explains it", func() {
		log := afterHandshake("> "+ping("1"), result("99"))
		Expect(callOf(log, 1).Stray()).To(BeIdenticalTo(messageOf(log, 1)))
		log = afterHandshake("> "+notification("unknown", "{}"), "> "+ping("1"), failure("null", protocol.CodeMethodNotFound))
		Expect(callOf(log, 2).Stray()).To(BeNil())
	})

	It("with a stray id is left to an earlier probe only until that has had one", func() {
		strayOfSecondProbe := func(between ...string) *traffic.Message {
			entries := process(slices.Concat([]string{"> " + initialize, result("0"), "> " + ping("1")}, between, []string{"> " + ping("2"), result("99")})...)
			entries[2].Mark.Negative = true
			return callOf(traffic.Read(entries), 2).Stray()
		}
		Expect(strayOfSecondProbe()).To(BeNil())
		Expect(strayOfSecondProbe(result("98"))).To(HaveField("ID", protocol.IntID(99)))
	})

	It("in a batch finds its own request", func() {
		log := afterHandshake("> ["+ping("1")+","+notification("n", "{}")+","+ping("2")+"]", "["+result("2")+","+result("1")+"]")
		Expect(log.Frames()[1].Batch).To(BeTrue())
		Expect(log.Exchanges()[1].Requests()).To(HaveExactElements(HaveField("Response.ID", protocol.IntID(1)), HaveField("Response.ID", protocol.IntID(2))))
	})

	It("on HTTP answers the request whose reply it is, until one with the right id comes", func() {
		log := traffic.Read(overHTTP(opening("x"),
			web{sent: ping("1"), header: inSession, body: result("99")},
			web{sent: ping("2"), header: inSession, events: []string{"data: " + result("98"), "data: " + result("2")}}))
		Expect(callOf(log, 1).Response.ID).To(Equal(protocol.IntID(99)))
		Expect(callOf(log, 2).Response.ID).To(Equal(protocol.IntID(2)))
		Expect(messageOf(log, 2).Answers).To(BeNil())
	})

	It("on a resumed stream belongs to the request that opened it", func() {
		log := traffic.Read(overHTTP(opening("x"),
			web{sent: ping("1"), header: inSession, events: []string{"id: a\nretry: 20\ndata:"}},
			web{header: []string{sessionID, "x", protocol.HeaderLastEventID, "a"}, events: []string{"id: b\ndata: " + result("99")}}))
		post, get := log.Exchanges()[1], log.Exchanges()[2]
		Expect(get.Origin()).To(BeIdenticalTo(post))
		Expect(get.Frames[0].Carrier()).To(BeIdenticalTo(post))
		Expect(post.Calls[0].Response).To(BeIdenticalTo(get.Frames[0].Messages[0]))
		Expect(post.LastEventID).To(Equal("b"))
		Expect(post.Retry.Milliseconds()).To(BeEquivalentTo(20))
	})

	It("of the client answers the server's request, and not its own with the same id", func() {
		log := afterHandshake("> "+ping("1"), request("1", "roots/list", "{}"), "> "+result("1"), "> "+result("7"))
		Expect(callOf(log, 2).Answers).To(BeIdenticalTo(messageOf(log, 1)))
		Expect(messageOf(log, 1).Reply).To(BeIdenticalTo(callOf(log, 2)))
		Expect(callOf(log, 1).Response).To(BeNil())
		Expect(callOf(log, 3).Answers).To(BeNil())
	})

	It("that the client has stopped waiting for leaves a note on the request", func() {
		sent := process("> " + ping("1"))[0]
		sent.Mark.Call = 5
		log := live(new(traffic.Log), []transcript.Entry{sent, {Kind: transcript.GaveUp, Mark: sent.Mark, Note: "no reply"}})
		Expect(log.Marked(5).Calls).To(ConsistOf(HaveField("GaveUp", "no reply")))
	})
})

var _ = Describe("The cause of other output", func() {
	logged := notification(protocol.NotifyLog, "{}")

	DescribeTable("on a shared stream is", func(want int, lines ...string) {
		log := afterHandshake(append(lines, "> "+ping("50"), result("50"))...)
		Expect(slices.Index(log.Exchanges(), log.Frames()[len(log.Frames())-2].Cause())).To(Equal(want))
	},
		Entry("the request with its progress token", 1,
			"> "+request("1", "tools/call", `{"_meta":{"progressToken":"t"}}`), "> "+ping("2"), notification(protocol.NotifyProgress, `{"progressToken":"t"}`)),
		Entry("the subscription that it names", 1,
			"> "+request("1", protocol.MethodListen, "{}"), "> "+ping("2"), notification("changed", `{"_meta":{"io.modelcontextprotocol/subscriptionId":1}}`)),
		Entry("the latest request in flight", 1, "> "+ping("1"), "> "+ping("2"), result("2"), "> "+request("3", protocol.MethodListen, "{}"), logged),
		Entry("the client's latest message, where none is in flight", 2,
			"> "+ping("1"), "> "+notification(protocol.NotifyCancelled, `{"requestId":1}`), "some text"),
	)

	It("is nothing if the server spoke first", func() {
		Expect(traffic.Read(process("Listening", "> "+initialize)).Frames()[0].Cause()).To(BeNil())
	})

	It("on HTTP is the request in whose reply it came", func() {
		log := traffic.Read(overHTTP(opening("x"),
			web{sent: ping("1"), header: inSession},
			web{sent: notification("n", "{}"), header: inSession, events: []string{"data: " + logged}},
			web{header: inSession, events: []string{"data: " + logged}}))
		Expect(log.Frames()[1].Cause()).To(BeIdenticalTo(log.Exchanges()[2]))
		Expect(log.Frames()[2].Carrier()).To(BeNil())
		Expect(log.Frames()[2].Cause()).To(BeIdenticalTo(log.Exchanges()[1]))
	})
})
