package tools_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

// judgeTools runs a rule against a server that lists those tools, and does no more.
func judgeTools(rule string, revision protocol.Revision, tools string) reports.Result {
	GinkgoHelper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		value, _ := tree.Parse(body)
		request, result := tree.AsObject(value), `{}`
		switch request.Text("method") {
		case protocol.MethodInitialize:
			result = `{"protocolVersion":"` + string(revision) + `","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}`
		case protocol.MethodListTools:
			result = `{"tools":[` + tools + `]}`
		}
		if !request.Has("id") {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":`+tree.Show(request.Get("id"))+`,"result":`+result+`}`)
	}))
	defer server.Close()
	report, err := suites.Run(context.Background(), suites.Target{URL: server.URL}, suites.Options{Rules: []string{rule}, Revisions: []protocol.Revision{revision}})
	Expect(err).NotTo(HaveOccurred())
	return report.Targets[0].Results[0]
}

func withProperties(properties string) string {
	return `{"name":"t","inputSchema":{"type":"object","properties":{` + properties + `}}}`
}

var _ = DescribeTable("The rules for schemas",
	func(rule string, want reports.Verdict, properties string) {
		result := judgeTools(rule, protocol.Rev20251125, withProperties(properties))
		Expect(result.Verdict).To(Equal(want), result.Message)
	},
	Entry("take no argument for a keyword", "tool-schema-inline", reports.Pass, `"$ref":{"type":"string"}`),
	Entry("take no default for a schema", "tool-schema-type-array", reports.Pass, `"a":{"default":{"type":["x"]}}`),
	Entry("find an array among several types, at any depth", "tool-schema-array-items", reports.Advice, `"a":{"anyOf":[{"type":["null","array"]}]}`),
	Entry("let a $ref say what an array holds", "tool-schema-array-items", reports.Pass, `"a":{"type":"array","$ref":"#/$defs/a"}`),
	Entry("take a metaschema for no other document", "tool-schema-self-contained", reports.Pass, `"a":{"$ref":"https://json-schema.org/draft/2020-12/schema"}`),
	Entry("pass a tool without arguments", "tool-schema-property-keys", reports.Pass, ``),
)

var _ = DescribeTable("A tool name with a space gets advice",
	func(revision protocol.Revision, want reports.Verdict) {
		Expect(judgeTools("tool-name-portable", revision, `{"name":"a b"}`).Verdict).To(Equal(want))
	},
	Entry("where the revision says nothing of names", protocol.Rev20250618, reports.Advice),
	Entry("and none where another rule reports it", protocol.Rev20251125, reports.Skip),
)

var _ = It("bounds the findings in one schema, and still reports the next tool", func() {
	var properties []string
	for i := range schemas.MaxProblems + 10 {
		properties = append(properties, fmt.Sprintf(`"p%d":{"type":"array"}`, i))
	}
	tools := withProperties(strings.Join(properties, ",")) + `,{"name":"u","inputSchema":{"type":"array"}}`
	Expect(judgeTools("tool-schema-array-items", protocol.Rev20251125, tools).Findings).To(HaveLen(schemas.MaxProblems + 1))
})
