package interop_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"unicode"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

// takenBySDK reports for each text whether the TypeScript SDK takes it as a "pattern" or as a "timestamp".
func takenBySDK(ctx SpecContext, kind string, texts []string) (taken []bool) {
	GinkgoHelper()
	input, err := protocol.Marshal(texts)
	Expect(err).NotTo(HaveOccurred())
	node := exec.CommandContext(ctx, "node", "testdata/syntax.mjs", kind)
	node.Stdin, node.Stderr = bytes.NewReader(input), GinkgoWriter
	output, err := node.Output()
	Expect(err).NotTo(HaveOccurred())
	Expect(protocol.Unmarshal(output, &taken)).To(Succeed())
	Expect(taken).To(And(HaveLen(len(texts)), ContainElements(true, false)))
	return taken
}

func expectAgreement(ctx SpecContext, kind string, texts []string, fault func(string) string) {
	GinkgoHelper()
	var differences []string
	for i, taken := range takenBySDK(ctx, kind, texts) {
		if found := fault(texts[i]); taken != (found == "") {
			differences = append(differences, fmt.Sprintf("%s: taken by the SDK: %t; fault: %q", texts[i], taken, found))
		}
	}
	Expect(differences[:min(len(differences), 20)]).To(BeEmpty(), "%d of %d differ", len(differences), len(texts))
}

// patternPieces are the syntax of JavaScript, that of Python, PCRE, RE2 and .NET, and broken halves of both.
var patternPieces = strings.Fields(`
	a z 0 9 é 😀 - - , . ^ $ | | * + ? ( ( ) ) ) [ [ [^ ] ] { } {1} {1,} {1,2} {2,1} {,2} / < > = ! : & # \
	(?: (?= (?! (?<= (?<! (?<n> (?<m> (?<1> (?<é> (?i: (?-s: (?i-m: (?ii: (?i-i: (?-: (?x: (?i) (?P<n> (?P=n) (?> (?# (?| (?'n'
	(a) (?<n>a) (?=a) [a-z] [z-a] [\w-.] [.-\w] [\w-] [-\w] [a-\d] [[:alpha:]] [^] [] [\b] [\B] [\1] [\t-\r] [\r-\n] [\cA-\x02] [a&&b]
	\d \W \s \b \B \A \Z \z \G \h \R \e \a \Q \E \K \f \n \v \0 \01 \1 \2 \k \k<n> \k<x> \c \cJ \c1 \x4 \x41 \x{41}
	\u12 \u0041 \u{41} \u{} \u{110000} \uD83D \uDE00 \uD83D\uDE00 \- \_ \/ \. \] \} \: \@ \# \" \é
	\p \pL \p{L} \P{Lu} \p{Letter} \p{letter} \p{L&} \p{^L} \p{Alpha} \p{Alnum} \p{Greek} \p{IsGreek} \p{sc=Grek} \p{Script=Han}
	\p{script=Han} \p{Script=han} \p{gc=Nd} \p{gc=Han} \p{ASCII=Y} \p{Emoji} \p{XDigit}`)

func patternSamples() []string {
	samples := slices.Clone(patternPieces)
	for _, names := range [][]string{
		slices.Sorted(maps.Keys(unicode.Categories)), slices.Sorted(maps.Keys(unicode.CategoryAliases)),
		slices.Sorted(maps.Keys(unicode.Properties)), slices.Sorted(maps.Keys(unicode.Scripts)),
	} {
		for _, name := range names {
			samples = append(samples, `\p{`+name+`}`)
		}
	}
	for name := range unicode.Scripts {
		samples = append(samples, `\p{Script=`+name+`}`)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 20_000 {
		var pattern strings.Builder
		for range 2 + i%4 {
			pattern.WriteString(patternPieces[random.IntN(len(patternPieces))])
		}
		samples = append(samples, fmt.Sprintf([]string{"%s", "[%s]", "(%s)"}[i%3], &pattern))
	}
	return samples
}

func timestampSamples() (samples []string) {
	dates := []string{"2025-01-12", "2024-02-29", "2025-02-29", "1900-02-29", "2025-04-31", "2025-13-01", "0000-01-01", "20250112", "2025-W02-7", "2025-012", "2025-01", "+002025-01-12"}
	times := []string{"", "T15", "T15:00", "T15:00:58", "T150058", " 15:00:58", "t15:00:58", "T15:00:58.1", "T15:00:58.123456789012", "T15:00:58,5", "T15:00:58.", "T24:00:00", "T23:59:60", "T23:60:00"}
	zones := []string{"", "Z", "z", "+00:00", "-00:00", "-05:30", "+23:59", "+24:00", "+01:60", "+0100", "+01", "−01:00", " UTC", "+00:00Z", "Z[UTC]", "Z\n"}
	for _, date := range dates {
		for _, time := range times {
			for _, zone := range zones {
				samples = append(samples, date+time+zone)
			}
		}
	}
	return samples
}

var _ = Describe("The TypeScript SDK takes just what the rules do", func() {
	It("as a pattern", func(ctx SpecContext) {
		expectAgreement(ctx, "pattern", patternSamples(), schemas.PatternFault)
	})

	It("as a timestamp", func(ctx SpecContext) {
		expectAgreement(ctx, "timestamp", timestampSamples(), func(text string) (fault string) {
			block := map[string]any{"type": "text", "text": "", "annotations": map[string]any{"lastModified": text}}
			for _, flaw := range shapes.Result(protocol.LatestLegacy, protocol.MethodCallTool, map[string]any{"content": []any{block}}) {
				fault += flaw.Got
			}
			return fault
		})
	})
})
