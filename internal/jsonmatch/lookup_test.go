package jsonmatch_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
)

var _ = DescribeTable("Lookup", func(path []string, want string) {
	const text = `{"b":{"z":1.50,"a":null},"list":["x",9007199254740993],"0":true}`
	Expect(string(jsonmatch.Lookup([]byte(text), path...))).To(Equal(want))
},
	Entry("keeps order and digits", []string{"b"}, `{"z":1.50,"a":null}`),
	Entry("tells null from absence", []string{"b", "a"}, `null`),
	Entry("takes a number for a position in an array", []string{"list", "1"}, `9007199254740993`),
	Entry("takes a number for a name in an object", []string{"0"}, `true`),
	Entry("finds no such member", []string{"c", "d"}, ``),
	Entry("finds nothing past the end", []string{"list", "2"}, ``),
	Entry("does not count from the end", []string{"list", "-1"}, ``),
	Entry("finds nothing in a string", []string{"list", "0", "0"}, ``),
)
