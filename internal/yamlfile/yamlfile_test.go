package yamlfile_test

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcpconform/mcp-conform/internal/textfile"
	"github.com/mcpconform/mcp-conform/internal/yamlfile"
)

func TestYAMLFile(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "yamlfile")
}

type Named struct {
	Name string `json:"name"`
}

type document struct {
	Named
	Count   int            `json:"count"`
	Address netip.Addr     `json:"address"`
	Raw     jsontext.Value `json:"raw"`
	Free    map[string]any `json:"free"`
	Steps   []document     `json:"steps"`
}

func decode(text string) (document, error) {
	var out document
	file, err := yamlfile.Parse("f.yaml", []byte(text))
	if err == nil {
		err = file.Decode(&out)
	}
	return out, err
}

func bomb() string {
	text := "free:\n  a0: &a0 [x, x]\n"
	for i := range 60 {
		text += fmt.Sprintf("  a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text
}

var _ = DescribeTable("YAML as JSON", func(text, want string) {
	out, err := decode("raw: " + text)
	Expect(err).NotTo(HaveOccurred())
	Expect(string(out.Raw)).To(Equal(want))
},
	Entry("long integers", "[123456789012345678901234567890, -9007199254740993]", "[123456789012345678901234567890,-9007199254740993]"),
	Entry("other numbers", "[0, 010, +1, .5, 1., 1.50, 1e3, 0x1F, 0o17]", "[0,10,1,0.5,1,1.50,1e3,31,15]"),
	Entry("text that looks like something else", `["1", '2', !!str 3, 1_000, 2025-11-25, no, 1.2.3]`, `["1","2","3","1_000","2025-11-25","no","1.2.3"]`),
	Entry("constants", "[True, false, ~, null]", "[true,false,null,null]"),
	Entry("keys in their order", "{z: 1, 2: b, a: }", `{"z":1,"2":"b","a":null}`),
	Entry("a block", "|\r\n  one\r\n  two\r\n", `"one\ntwo\n"`),
	Entry("merges", "\n  - &a {x: 1, y: 1}\n  - &b {x: 2, z: 2}\n  - <<: [*a, *b]\n    y: 3\n", `[{"x":1,"y":1},{"x":2,"z":2},{"y":3,"x":1,"z":2}]`),
)

var _ = DescribeTable("a broken file", func(text, want string) {
	_, err := decode(text)
	Expect(err).To(MatchError(MatchRegexp("^f.yaml:" + want)))
},
	Entry(nil, "count: 1\nsteps:\n  - nane: x", `3: steps\[0\]: unknown key "nane"; did you mean "name"\?`),
	Entry(nil, "zebra: 1", `1: unknown key "zebra"; the keys here are name, count, address, raw, free, steps`),
	Entry(nil, "# note\r\n\r\ncount: many\r\n", "3: count: expected a whole number, but found text"),
	Entry(nil, "count: 1.5", "1: count: expected a whole number, but found a decimal number"),
	Entry(nil, "count: 99999999999999999999", "1: count: the number is out of range"),
	Entry(nil, "steps:\n  name: x", "1: steps: expected a list, but found keys with values"),
	Entry(nil, "\naddress: nowhere", "2: address: ParseAddr"),
	Entry(nil, "address: 5", "1: address: expected text, but found a number"),
	Entry(nil, "- a", "1: expected keys with values, but found a list"),
	Entry(nil, "name: a\ncount: 1\nname: b", `3: the key "name" is already on line 1`),
	Entry(nil, "free:\n\ta: 1", "2: this line is indented with a tab"),
	Entry(nil, "count: 1\nname: caf\xe9", "2: this line is not UTF-8"),
	Entry(nil, "count: 1\nname: \"open", "2: this is not valid YAML"),
	Entry(nil, "raw: &a [*a]", `1: \*a is an alias`),
	Entry(nil, "raw: .inf", "1: .inf is not a number"),
	Entry(nil, "name: a\n---\nname: b", "3: a second document"),
	Entry("an alias bomb", bomb(), `\d+: with its aliases expanded`),
	Entry("deep brackets", "raw: "+strings.Repeat("[", 5000), "1: values are nested"),
)

var _ = Describe("a decoded file", func() {
	It("keeps a scalar's spelling in a string, and a long number's digits in an any", func() {
		out, err := decode("name: 007\naddress: 127.0.0.1\nfree: {a: 2, b: [9007199254740993]}")
		Expect(err).NotTo(HaveOccurred())
		Expect(out.Name).To(Equal("007"))
		Expect(out.Address.IsLoopback()).To(BeTrue())
		Expect(out.Free).To(Equal(map[string]any{"a": 2.0, "b": []any{jsontext.Value("9007199254740993")}}))
	})

	It("may be empty", func() {
		Expect(decode("# nothing\n")).To(BeZero())
	})

	It("gives the line of a path, as PowerShell saves it too", func() {
		text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
			String("name: é\r\nsteps:\r\n  - count: 1\r\n  - count: 2\r\n    free:\r\n      a.b: 1\r\n")
		Expect(err).NotTo(HaveOccurred())
		path := filepath.Join(GinkgoT().TempDir(), "é.yaml")
		Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())

		saved, err := textfile.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		file, err := yamlfile.Parse(path, saved)
		Expect(err).NotTo(HaveOccurred())
		var out document
		Expect(file.Decode(&out)).To(Succeed())
		Expect(out.Name).To(Equal("é"))
		Expect(file.Line("steps[1].free.a.b")).To(Equal(6))
		Expect(file.Errorf("steps[1].name", "is missing")).To(MatchError(path + ":4: steps[1].name: is missing"))
	})
})

func FuzzParse(f *testing.F) {
	f.Add("name: &a x\nsteps:\n  - {<<: {count: 1}, raw: [*a, !!str 1]}\n? free\n: a: |\n    b\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := decode(text); err != nil && !strings.HasPrefix(err.Error(), "f.yaml:") {
			t.Errorf("the error has no place: %v", err)
		}
	})
}
