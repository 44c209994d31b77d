package patterns_test

import (
	"math"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/suites/internal/patterns"
)

func TestPatterns(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "patterns")
}

const none, undecided = "(none)", "(undecided)"

func outcome(q patterns.Query) string {
	switch text, found, decided := patterns.Find(q); {
	case !decided:
		return undecided
	case found:
		return text
	}
	return none
}

var _ = DescribeTable("The shortest text that one pattern matches and another does not", func(matches, avoids, want string) {
	Expect(outcome(patterns.Query{Matches: []string{matches}, Avoids: []string{avoids}, MaxLength: math.MaxInt})).To(Equal(want))
},
	Entry(nil, `^[a-z]+$`, `^[a-z0-9]+$`, none),
	Entry(nil, `^[a-z0-9]+$`, `^[a-z]+$`, "1"),
	Entry(nil, `^\d{3}$`, `^[0-9][0-9][0-9]$`, none),
	Entry(nil, `^a*$`, `^a+$`, ""),
	Entry(nil, `^ab`, `b`, none),
	Entry(nil, `b`, `^b`, "ab"),
	Entry(nil, `^(?:cat|dog)$`, `^(?<pet>cat)$`, "dog"),
	Entry(nil, `^[Aa]$`, `^a$`, "A"),
	Entry(nil, `^[\s\S]$`, `^(.|\n)$`, "\r"),
	Entry(nil, `^\s$`, `^[\t-\r ]$`, "\u00a0"),
	Entry(nil, `^\u00e9$`, `^é$`, none),
	Entry(nil, `^[.]$`, `^\.$`, none),
	Entry(nil, `^(?!x)`, `a`, undecided),
	Entry(nil, `\bx`, `x`, undecided),
	Entry(nil, `(a)\1`, `aa`, undecided),
	Entry(nil, `^[ab]*a[ab]{30}$`, `^[ab]*[a][ba]{30}$`, undecided),
)

var _ = DescribeTable("A text of some length", func(pattern string, shortest, longest int, want string) {
	Expect(outcome(patterns.Query{Matches: []string{pattern}, MinLength: shortest, MaxLength: longest})).To(Equal(want))
},
	Entry(nil, `^(ab)+$`, 3, 9, "abab"),
	Entry(nil, `^(ab)+$`, 3, 3, none),
	Entry(nil, `^a{2}$`, 3, math.MaxInt, none),
)
