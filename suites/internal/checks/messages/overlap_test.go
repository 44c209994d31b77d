package messages

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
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
