package messages

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

var _ = Describe("the heats to try again", func() {
	saying := func(texts ...string) (replies []probe.Reply) {
		for _, text := range texts {
			replies = append(replies, probe.Reply{Response: &traffic.Message{Body: tree.Object{"result": map[string]any{"text": text}}}})
		}
		return replies
	}
	usually := func(text string) *work {
		w := &work{name: text}
		w.usual.learn(saying(text)[0].Result())
		return w
	}
	echo, variant, motto, count := usually("test"), usually("other"), usually("motto"), usually("three")
	heats := []heat{
		{lead: echo, rivals: []*work{variant}},
		{lead: echo, rivals: []*work{motto}, twoClients: true, sameID: true},
		{lead: count, rivals: []*work{motto}},
	}

	It("are none if each request gets its own result", func() {
		Expect(suspectsAmong(heats, [][]probe.Reply{saying("test", "other"), saying("test", "motto"), saying("three", "motto")})).To(BeEmpty())
	})

	It("are all of a lead that has got a result from another heat", func() {
		Expect(suspectsAmong(heats, [][]probe.Reply{saying("test", "other"), saying("other", "motto"), saying("three", "motto")})).To(Equal(heats[:2]))
	})

	It("are only the one that has lost a response", func() {
		Expect(suspectsAmong(heats, [][]probe.Reply{saying("test", "other"), append(saying("test"), probe.Reply{}), saying("three", "motto")})).To(Equal(heats[1:2]))
	})
})

var _ = DescribeTable("the calls that others are sent beside, by their milliseconds", func(took, want []int) {
	var works []*work
	for _, ms := range took {
		works = append(works, &work{Request: probe.Request{Method: protocol.MethodCallTool}, took: time.Duration(ms) * time.Millisecond})
	}
	var leads []int
	for _, lead := range longRunning(works) {
		leads = append(leads, int(lead.took.Milliseconds()))
	}
	Expect(leads).To(ConsistOf(want))
},
	Entry("on a quick server", []int{1, 2, 3, 4}, []int{3, 4}),
	Entry("on a quick server that is far away", []int{101, 102, 103, 104}, []int{103, 104}),
	Entry("with one that load has put in third place", []int{4, 30, 108, 123, 132}, []int{108, 123, 132}),
	Entry("with two that load has made slow", []int{4, 30, 40, 265, 279}, []int{30, 40, 265, 279}),
	Entry("with several that take seconds", []int{1, 2, 2000, 3000}, []int{1, 2, 2000}),
	Entry("with many that take a while", []int{1, 61, 62, 63, 64, 65, 66, 67, 68, 69}, []int{62, 63, 64, 65, 66, 67, 68, 69}),
)
