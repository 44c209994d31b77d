package shapes_test

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

var (
	pathStep = regexp.MustCompile(`\[\]|\["[^"]*"\]|[^.\[]+`)
	tagged   = regexp.MustCompile(`(\w+) is "([^"]*)"`)
)

// holding returns the least value that has leaf at a path.
func holding(steps []string, leaf any) any {
	if len(steps) == 0 {
		return leaf
	}
	if steps[0] == "[]" {
		return []any{holding(steps[1:], leaf)}
	}
	name := strings.ReplaceAll(strings.Trim(steps[0], `["]`), "*", "a/b")
	return object{name: holding(steps[1:], leaf)}
}

// expectChecked tries each field of d on the check: a value of no JSON type is a flaw there, and so is its absence
// if, and only if, it is required.
func expectChecked(d shapes.Description, check func(object) []shapes.Flaw) {
	for _, f := range d.Fields {
		if strings.HasPrefix(f.Type, "its key") || f.Type == "any value" || strings.Contains(f.When, "stands in") {
			continue
		}
		steps := pathStep.FindAllString(f.Path, -1)
		last, tags := len(steps)-1, tagged.FindAllStringSubmatch(f.When, -1)
		if slices.ContainsFunc(tags, func(tag []string) bool { return tag[1] == f.Path }) {
			continue // a tag cannot be wrong in the variant that it selects
		}
		flawsWith := func(parent any) []shapes.Flaw {
			value := holding(steps[:last], parent).(object)
			for _, tag := range tags {
				value[tag[1]] = tag[2]
			}
			return check(value)
		}
		flawsAt := func(leaf any) []shapes.Flaw { return flawsWith(holding(steps[last:], leaf)) }
		name := strings.Trim(steps[last], `["]`)
		where := d.Name + ": " + f.Path + " " + f.When

		Expect(flawsAt(struct{}{})).To(ContainElement(HaveField("Got", HaveSuffix(" is {}"))), where)
		if name != "*" && !strings.Contains(f.When, "is absent") {
			missed := func(flaws []shapes.Flaw) (count int) {
				for _, flaw := range flaws {
					if strings.HasSuffix(flaw.Key.Path, "."+name) || strings.HasSuffix(flaw.Key.Path, strconv.Quote(name)+"]") {
						count++
					}
				}
				return count
			}
			// Members of the same name may be missing further out, so the counts are compared.
			Expect(missed(flawsWith(object{})) == missed(flawsAt(struct{}{}))).To(Equal(f.Required), where)
		}
		if f.Object != nil {
			expectChecked(*f.Object, func(nested object) []shapes.Flaw {
				if strings.Contains(f.Type, "array") {
					return flawsAt([]any{nested})
				}
				return flawsAt(nested)
			})
		}
	}
}

var _ = Describe("a description", func() {
	for _, rev := range protocol.Revisions() {
		It("has only fields that are checked as it says, in "+string(rev), func() {
			for _, method := range []string{
				"initialize", "server/discover", "tools/list", "tools/call", "prompts/list", "prompts/get", "resources/list",
				"resources/templates/list", "resources/read", "completion/complete", "tasks/get", "tasks/list", "subscriptions/listen",
			} {
				if found := shapes.DescribeResult(rev, method); found != nil {
					Expect(found[0].Fields).NotTo(BeEmpty())
					expectChecked(found[0], func(result object) []shapes.Flaw { return shapes.Result(rev, method, result) })
				}
			}
			for _, d := range shapes.DescribeInputRequired(rev) {
				d.Fields = slices.DeleteFunc(d.Fields, func(f shapes.Field) bool { return f.Path == "resultType" })
				expectChecked(d, func(result object) []shapes.Flaw {
					result["resultType"] = "input_required"
					return shapes.Result(rev, "tools/call", result)
				})
			}
			Expect(shapes.DescribeMessages(rev)).NotTo(BeEmpty())
			for _, d := range shapes.DescribeMessages(rev) {
				flawsOf := func(params object) []shapes.Flaw {
					flaws, defined := shapes.Params(rev, strings.TrimPrefix(d.Name, "Message "), params)
					Expect(defined).To(BeTrue(), d.Name)
					return flaws
				}
				params := d.Fields[0]
				Expect(flawsOf(nil) != nil).To(Equal(params.Required), d.Name)
				if params.Object != nil {
					expectChecked(*params.Object, flawsOf)
				}
				d.Fields = d.Fields[1:]
				expectChecked(d, func(message object) []shapes.Flaw { return flawsOf(message["params"].(object)) })
			}
		})
	}

	It("is missing for what the revision does not have", func() {
		Expect(shapes.DescribeResult(modern, "initialize")).To(BeNil())
		Expect(shapes.DescribeInputRequired(legacy)).To(BeNil())
	})
})
