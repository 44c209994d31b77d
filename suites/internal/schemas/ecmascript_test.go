package schemas_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

// suites/interop compares many more with Node.
var _ = DescribeTable("PatternFault",
	func(pattern, want string) { Expect(schemas.PatternFault(pattern)).To(Equal(want)) },
	EntryDescription("of %s is %q"),
	Entry(nil, `^(?!\.)(?<n>[\w.-]+)\k<n>[^]\/\1$`, ""),
	Entry(nil, `\p{Script=Greek}\p{Letter}\P{Emoji}[\uD83D\uDE00-\u{1F64F}\-]{2,}?`, ""),
	Entry(nil, `(?i:a)|(?<n>b)|(?<n>c)`, ""),
	Entry(nil, `(?i)a`, "no group starts with (?i"),
	Entry(nil, `(?P<n>a)`, "no group starts with (?P"),
	Entry(nil, `(?<n>a)(?<n>b)`, `two groups are named "n"`),
	Entry(nil, `\Aa`, `\A is no escape here`),
	Entry(nil, `a\-b`, `\- is no escape here`),
	Entry(nil, `[\w-.]`, `\w-. is no range`),
	Entry(nil, `[z-a]`, `z-a is no range`),
	Entry(nil, `[[:alpha:]]`, `a "]" that stands for itself needs a backslash`),
	Entry(nil, `a++`, `a "+" has nothing to repeat`),
	Entry(nil, `a{2,1}`, "the bounds of {2,1} are out of order"),
	Entry(nil, `\p{Greek}`, `\p{Greek} is no Unicode property`),
	Entry(nil, `\u{110000}`, `\u{110000} is beyond Unicode`),
	Entry(nil, `(a)\2`, `\2 refers to no group`),
	Entry(nil, `(a`, "a group is not closed"),
	Entry(nil, `a)`, `a ")" closes no group`),
	Entry(nil, `[a-`, "a class is not closed"),
	Entry(nil, `a\`, "it ends in a backslash"),
)
