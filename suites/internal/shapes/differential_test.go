package shapes_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

// comparison collects how the shapes and the published schemas disagree.
type comparison struct {
	values      int
	used        map[string]bool // by the reason of a difference
	unexplained []string
}

func (c *comparison) explains(applies func(difference) bool) bool {
	i := slices.IndexFunc(differences, applies)
	if i >= 0 {
		c.used[differences[i].reason] = true
	}
	return i >= 0
}

func (c *comparison) compare(rev protocol.Revision, s subject, value object) {
	c.values++
	flaws, valid := s.flaws(value), s.valid(value)
	agreed := valid == (len(flaws) == 0)
	switch {
	case agreed:
	case valid:
		agreed = !slices.ContainsFunc(flaws, func(f shapes.Flaw) bool {
			return !c.explains(func(d difference) bool { return d.stricter != nil && d.stricter(rev, f) })
		})
	default:
		agreed = c.explains(func(d difference) bool { return d.laxer != nil && d.laxer(rev, s, value) })
	}
	if !agreed && len(c.unexplained) < 10 {
		text, _ := protocol.Marshal(value)
		c.unexplained = append(c.unexplained, fmt.Sprintf("%s %s: valid=%t, flaws=%v: %s", rev, s.def, valid, flaws, text))
	}
}

// mutate tries every change at each site that is new, then some pairs of changes anywhere.
func (c *comparison) mutate(rev protocol.Revision, s subject, sample object, seen map[string]bool, random *rand.Rand) {
	for _, site := range sitesOf(sample) {
		if seen[site.path] {
			continue
		}
		seen[site.path] = true
		mutations := site.mutations()
		for _, mutation := range mutations {
			c.compare(rev, s, mutation)
		}
		if sites := sitesOf(pick(random, mutations)); len(sites) > 0 {
			c.compare(rev, s, pick(random, pick(random, sites).mutations()))
		}
	}
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

var _ = Describe("Against the published schemas", Ordered, func() {
	var (
		dir     string
		schemas map[protocol.Revision]*published
	)

	BeforeAll(func() {
		if dir = os.Getenv("MCP_SPEC_DIR"); dir == "" {
			Skip("MCP_SPEC_DIR does not name a folder with the specification's schemas")
		}
		schemas = map[protocol.Revision]*published{}
		for _, rev := range protocol.Revisions() {
			schemas[rev] = loadPublished(dir, rev)
		}
	})

	It("has valid samples of every server message type, and finds no flaw in them", func() {
		for rev, p := range schemas {
			var sampled []string
			for _, s := range p.subjects {
				for _, sample := range s.samples {
					sampled = append(sampled, s.def)
					Expect(s.valid(sample.(object))).To(BeTrue(), "%s %s: %v", rev, s.def, sample)
					Expect(s.flaws(sample.(object))).To(BeEmpty(), "%s %s", rev, s.def)
				}
			}
			for _, def := range slices.Concat(p.variants("ServerResult"), p.variants("ServerNotification"), p.variants("ServerRequest")) {
				if def != "Result" { // what all results have in common
					Expect(sampled).To(ContainElement(def), "%s", rev)
				}
			}
		}
	})

	It("defines a method in just the revisions that publish it", func() {
		for rev, p := range schemas {
			for _, other := range schemas {
				for _, def := range slices.Concat(other.variants("ServerNotification"), other.variants("ServerRequest"),
					other.variants("ClientNotification"), other.variants("ClientRequest")) {
					method := other.method(def)
					_, hasParams := p.subjects[method]
					_, hasResult := p.subjects[method+" result"]
					_, defined := shapes.Params(rev, method, nil)
					Expect(defined).To(Equal(hasParams), "%s %s", rev, method)
					Expect(shapes.Result(rev, method, object{"_meta": nil}) != nil).To(Equal(hasResult), "%s %s", rev, method)
				}
			}
		}
	})

	It("agrees on mutations of the samples, but for the listed differences, which all occur", func() {
		c := comparison{used: map[string]bool{}}
		random := rand.New(rand.NewPCG(1, 2))
		for _, rev := range protocol.Revisions() {
			for _, key := range sortedKeys(schemas[rev].subjects) {
				s, seen := schemas[rev].subjects[key], map[string]bool{}
				// The samples of other revisions bring the members and variants that this one lacks.
				for _, source := range append([]protocol.Revision{rev}, protocol.Revisions()...) {
					for _, sample := range schemas[source].subjects[key].samples {
						sample := merged(s.samples[0].(object), sample.(object))
						c.compare(rev, s, sample)
						if s.valid(sample) {
							c.mutate(rev, s, sample, seen, random)
						}
					}
				}
				c.compare(rev, s, object{"resultType": "com.example/later"})
			}
		}
		GinkgoWriter.Println("values compared:", c.values)
		Expect(strings.Join(c.unexplained, "\n")).To(BeEmpty())
		for _, d := range differences {
			Expect(c.used).To(HaveKey(d.reason))
		}
	})

	It("agrees on the published examples", func() {
		files, err := filepath.Glob(filepath.Join(dir, "schema", string(modern), "examples", "*", "*.json"))
		Expect(err).NotTo(HaveOccurred())
		checked := 0
		for _, file := range files {
			if s, value, ok := schemas[modern].place(filepath.Base(filepath.Dir(file)), readJSON(file)); ok {
				if filepath.Base(file) == exampleWithoutCacheHints {
					Expect(s.valid(value)).To(BeFalse(), file)
					Expect(s.flaws(value)).To(HaveEach(HaveField("Kind", shapes.CacheHint)), file)
					continue
				}
				Expect(s.valid(value)).To(BeTrue(), file)
				Expect(s.flaws(value)).To(BeEmpty(), file)
				checked++
			}
		}
		GinkgoWriter.Println("examples checked:", checked, "of", len(files))
		Expect(checked).To(BeNumerically(">", len(files)/2), "the rest are a client's messages and plain errors")
	})
})

// place puts an example into the server message that would carry it, if there is one.
func (p *published) place(def string, example object) (subject, object, bool) {
	for _, s := range p.subjects {
		switch {
		case def == s.def && example["error"] != nil:
			return s, example["error"].(object), true
		case def == s.def:
			return s, example, true
		case def == s.def+"Response":
			return s, example["result"].(object), true
		case def == s.def+"Params":
			return s, object{"params": example}, true
		}
	}
	result := func(key, member string, value any) (subject, object, bool) {
		s := p.subjects[key]
		return s, merged(s.samples[0].(object), object{member: value}), true
	}
	ask := func(method string, params object) (subject, object, bool) {
		return result("input", "inputRequests", object{"a": object{"method": method, "params": params}})
	}
	switch {
	case def == "Tool":
		return result("tools/list result", "tools", []any{example})
	case def == "Resource":
		return result("resources/list result", "resources", []any{example})
	case def == "ServerCapabilities":
		return result("server/discover result", "capabilities", example)
	case def == "InputRequests":
		return result("input", "inputRequests", example)
	case strings.HasSuffix(def, "ResourceContents"):
		return result("resources/read result", "contents", []any{example})
	case slices.Contains(p.variants("ContentBlock"), def):
		return result("tools/call result", "content", []any{example})
	case slices.Contains(p.variants("InputRequest"), def):
		return result("input", "inputRequests", object{"a": example})
	case slices.Contains(p.variants("ElicitRequestParams"), def):
		return ask(protocol.MethodElicit, example)
	case slices.Contains(p.variants("PrimitiveSchemaDefinition"), def):
		return ask(protocol.MethodElicit, object{"message": "", "requestedSchema": object{"type": "object", "properties": object{"a": example}}})
	case def == "CreateMessageRequestParams":
		return ask(protocol.MethodCreateMessage, example)
	case def == "SamplingMessage":
		return ask(protocol.MethodCreateMessage, object{"maxTokens": 1.0, "messages": []any{example}})
	}
	return subject{}, nil, false
}
