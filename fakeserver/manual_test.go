package fakeserver_test

import (
	"os"
	"reflect"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
)

var _ = Describe("The manual", func() {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		return string(text)
	}
	blocks := func(language string) (found []string) {
		for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(read("../docs/fakeserver.md"), -1) {
			found = append(found, match[1])
		}
		return found
	}

	It("shows the examples that are run", func() {
		Expect(blocks("yaml")).To(HaveExactElements(read("../examples/weather.yaml"), read("../examples/confirm.yaml"), read("../examples/export.yaml")))
		Expect(blocks("go")).To(HaveLen(1))
		Expect(strings.ReplaceAll(read("example_yaml_test.go"), "\n\t", "\n")).To(ContainSubstring(blocks("go")[0]))
	})

	It("has a row for every key of a script, a match and a step", func() {
		manual := read("../docs/fakeserver.md")
		for _, part := range []reflect.Type{reflect.TypeFor[fakeserver.Script](), reflect.TypeFor[fakeserver.Match](), reflect.TypeFor[fakeserver.Step]()} {
			for field := range part.Fields() {
				key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				Expect(manual).To(MatchRegexp("(?m)^\\| [^|]*`%s[`:]", key))
			}
		}
	})

	DescribeTable("is right about confirm.yaml",
		func(answer, text string) {
			script, err := fakeserver.ReadScript("../examples/confirm.yaml")
			Expect(err).NotTo(HaveOccurred())
			client := capable(fakeserver.Options{Script: script}, everyCapability)
			asked := client.call("tools/call", `{"name":"delete"}`)
			Expect(asked.Method).To(Equal(protocol.MethodElicit))
			Expect(client.ask(result(asked.ID, answer))).To(ContainSubstring(text))
		},
		Entry("when the user accepts", `{"action":"accept","content":{"reason":"old"}}`, "Deleted, because: old"),
		Entry("when the user declines", `{"action":"decline"}`, "Kept."),
	)
})
