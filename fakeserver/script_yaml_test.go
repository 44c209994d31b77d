package fakeserver_test

import (
	"encoding/binary"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
)

const (
	versionLine = "formatVersion: 1\n"
	// aTool ends on line 3.
	aTool = versionLine + "tools:\n  - name: a\n"
)

func parseScript(text string) (fakeserver.Script, error) {
	return fakeserver.ParseScript("s.yaml", []byte(text))
}

func inUTF16(order binary.AppendByteOrder) func(string) string {
	return func(text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
}

var _ = Describe("Reading a script", func() {
	DescribeTable("names the line of a mistake",
		func(text, message string) { Expect(parseScript(text)).Error().To(MatchError(HavePrefix(message))) },
		func(_, message string) string { return message },
		Entry(nil, "", `s.yaml:1: a script needs the line "formatVersion: 1"`),
		Entry(nil, "novelty: 1\nformatVersion: 2", "s.yaml:2: formatVersion: this release reads version 1, and not 2"),
		Entry(nil, "- a", "s.yaml:1: expected keys with values"),
		Entry(nil, "formatVersion:\u00a01\ntools: []", "s.yaml:1: this line has a no-break space"),
		Entry(nil, aTool+"    stpes: []", `s.yaml:4: tools[0]: unknown key "stpes"; did you mean "steps"?`),
		Entry(nil, aTool+"  - name: a", `s.yaml:4: tools[1]: "a" is declared twice`),
		Entry(nil, aTool+"    inputSchema:\n      type: object\n      required:\n        - a\n        - [b]",
			"s.yaml:8: tools[0].inputSchema.required[1]: not JSON Schema: got array, want string"),
		Entry(nil, aTool+"    inputSchema: {type: object, $ref: other.json}", "s.yaml:4: tools[0].inputSchema: failing loading"),
		Entry(nil, aTool+"    steps:\n      - delay: 5", "s.yaml:5: tools[0].steps[0].delay: expected a time with its unit"),
		Entry(nil, aTool+"    steps:\n      - closeStream:", "s.yaml:5: tools[0].steps[0]: it does nothing"),
		Entry(nil, aTool+"    steps:\n      - exit: 256", "s.yaml:5: tools[0].steps[0].exit: 256 is not from 0 to 255"),
		Entry(nil, aTool+"    steps:\n      - text: ${id", "s.yaml:5: tools[0].steps[0].text: a ${ is not closed"),
		Entry(nil, aTool+"    steps:\n      - ask: [{key: a, method: ping}]\n      - text: ${answers.b}",
			`s.yaml:6: tools[0].steps[1].text: it quotes the answer "b", and no ask has that key`),
		Entry(nil, aTool+"    steps:\n      - log:\n          data: x\n          level: loud", "s.yaml:7: tools[0].steps[0].log.level: "),
	)

	It("lists mistakes in the order of the file, up to twenty", func() {
		Expect(parseScript(versionLine + "reactions: [{}]\ntools: [{}]")).Error().
			To(MatchError("s.yaml:2: reactions[0].when: it has no method\ns.yaml:3: tools[0]: it has no name"))
		Expect(parseScript(versionLine + "reactions:\n" + strings.Repeat("- {}\n", 25))).Error().
			To(MatchError(HaveSuffix("s.yaml:22: reactions[19].when: it has no method (and 5 more mistakes)")))
	})

	DescribeTable("gives the same script for a file with",
		func(save func(string) string) {
			Expect(parseScript(save(aTool + "    steps:\n      - text: |\n          Grüße\n          🙂\n"))).To(Equal(fakeserver.Script{
				Tools: []fakeserver.Tool{{Tool: protocol.Tool{Name: "a"}, Steps: []fakeserver.Step{{Text: "Grüße\n🙂\n"}}}},
			}))
		},
		Entry("CRLF", strings.NewReplacer("\n", "\r\n").Replace),
		Entry("a byte-order mark", func(text string) string { return "\ufeff" + text }),
		Entry("UTF-16LE", inUTF16(binary.LittleEndian)),
		Entry("UTF-16BE", inUTF16(binary.BigEndian)),
	)

	It("takes the patterns of ECMAScript", func() {
		script, err := parseScript(aTool + `    inputSchema: {type: object, properties: {p: {pattern: "^(?!-)"}}}`)
		Expect(err).NotTo(HaveOccurred())
		client := afterHandshake(protocol.LatestLegacy, fakeserver.Options{Script: script})
		Expect(client.call("tools/call", `{"name":"a","arguments":{"p":"x"}}`).Result).To(MatchJSON(`{"content":[]}`))
		Expect(client.call("tools/call", `{"name":"a","arguments":{"p":"-x"}}`).Result).To(ContainSubstring("Invalid arguments"))
	})
})

func FuzzParseScript(f *testing.F) {
	for _, path := range []string{"testdata/abilities.yaml", "../examples/official-suite.yaml"} {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Add(inUTF16(binary.LittleEndian)(aTool))
	f.Add(aTool + "    steps: &s [{change: {tools: [{name: b}]}}, {text: \"${\\n}\"}, null]\n  - {name: c, steps: *s}")
	f.Add(aTool + `    inputSchema: {type: object, $ref: "#", properties: {"a\nb": {pattern: "("}}}`)
	f.Add(`{"formatVersion":1,"reactions":[{"when":{"method":"GET"},"steps":[{"raw":{"chunks":["/w=="],"base64":true}}]}]}`)
	f.Add(versionLine + "templates: [{name: t, uriTemplate: \"a:{b*}{?c}\"}]\ncompletions: [{template: t, argument: b}]")
	located := regexp.MustCompile(`^(s\.yaml:[1-9]\d*: [^\n\x1b]+(\n|$))+$`)
	f.Fuzz(func(t *testing.T, text string) {
		script, err := parseScript(text)
		if err != nil {
			if !located.MatchString(err.Error()) {
				t.Fatalf("not FILE:LINE: cause on each line: %q", err)
			}
			return
		}
		server, err := fakeserver.New(fakeserver.Options{Script: script})
		if err != nil {
			t.Fatalf("New refuses what ParseScript took: %v", err)
		}
		server.Close()
	})
}
