package steps

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

var _ = It("changes a nested param with any name, and leaves the original alone", func() {
	original := tree.Object{"name": "t", "arguments": tree.Object{"a/b~1": 1, "c": 2}}
	request := probe.Request{Params: original}
	changeParam(ParamName([]string{"arguments", "a/b~1"}), func(holder tree.Object, name string) { delete(holder, name) })(&request)
	Expect(tree.Show(request.Params)).To(MatchJSON(`{"name": "t", "arguments": {"c": 2}}`))
	Expect(original.Object("arguments")).To(HaveLen(2))
})

var _ = DescribeTable("The name at the end of a path",
	func(name string) {
		got, named := memberName(jsonmatch.Member(`$.a["b.c"]`, name))
		Expect(named).To(BeTrue())
		Expect(got).To(Equal(name))
	},
	Entry("may be plain", "city"), Entry("may be empty", ""), Entry("may look like a path", `x["y"].z`), Entry("may need escapes", "é\n\\"),
)
