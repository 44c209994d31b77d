package features_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
)

func isOfExtension(rule features.Rule) bool { return rule.Extension != "" }

var notInAnchor = regexp.MustCompile(`[^\w -]`)

// readPage returns the anchors of a Markdown page as GitHub makes them, and its lines that hold a MUST.
func readPage(file, page string) (anchors []string, musts []statement) {
	uses, anchor, inCode := map[string]int{}, "", false
	for i, line := range linesOf(file) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			inCode = !inCode
		}
		if heading := strings.TrimLeft(line, "#"); !inCode && heading != line {
			anchor = strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(strings.TrimSpace(heading)), ""), " ", "-")
			if uses[anchor]++; uses[anchor] > 1 {
				anchor = fmt.Sprintf("%s-%d", anchor, uses[anchor]-1)
			}
			anchors = append(anchors, anchor)
		}
		if strings.Contains(line, "MUST") {
			musts = append(musts, statement{page: page, anchor: anchor, line: i + 1, text: line})
		}
	}
	return anchors, musts
}

var _ = Describe("an extension", func() {
	for _, extension := range features.Extensions() {
		rules := slices.DeleteFunc(features.Server(), func(rule features.Rule) bool { return rule.Extension != extension.ID })
		mappings := slices.DeleteFunc(features.Coverage(), func(m features.Mapping) bool { return m.Extension != extension.ID })

		It("has its rules in one folder, with links to its own text: "+extension.Name, func() {
			Expect(rules).NotTo(BeEmpty())
			for _, rule := range rules {
				Expect(path.Dir(rule.File)).To(Equal("server/extensions/" + strings.ToLower(extension.Name)))
				address, _, _ := strings.Cut(rule.SpecURL(rule.Revisions[0]), "#")
				Expect(extension.Pages).To(ContainElement(address), rule.ID)
			}
		})

		It("rests each @must rule on an entry of a map: "+extension.Name, func() {
			for _, rule := range rules {
				if rule.Level == features.Must {
					Expect(slices.ContainsFunc(features.Coverage(), func(m features.Mapping) bool { return slices.Contains(m.Rules, rule.ID) })).To(BeTrue(), rule.ID)
				}
			}
		})

		for page, address := range extension.Pages {
			It("leaves no MUST over, and names only places that exist: "+page, func() {
				file := filepath.Join(os.Getenv("MCP_SPEC_DIR"), "extensions", path.Base(address))
				if _, err := os.Stat(file); err != nil {
					Skip("MCP_SPEC_DIR has no extensions/" + path.Base(address) + ", which is at " + address)
				}
				anchors, musts := readPage(file, page)
				Expect(slices.DeleteFunc(slices.Clone(musts), func(s statement) bool { return slices.ContainsFunc(mappings, s.isIn) })).To(BeEmpty())
				for _, m := range mappings {
					if matched := slices.DeleteFunc(slices.Clone(musts), func(s statement) bool { return !s.isIn(m) }); m.Page == page && m.Lines != nil {
						Expect(matched).To(HaveLen(len(m.Lines)), "#%s %v", m.Anchor, m.Lines)
					} else if m.Page == page {
						Expect(anchors).To(ContainElement(m.Anchor))
					}
				}
				for _, rule := range rules {
					if anchor, isHere := strings.CutPrefix(rule.SpecLocation(rule.Revisions[0]), page+"#"); isHere {
						Expect(anchors).To(ContainElement(anchor), rule.ID)
					}
				}
			})
		}
	}
})
