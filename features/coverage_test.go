package features_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
)

// statement is a row of statements.tsv.
type statement struct {
	revision                  protocol.Revision
	page, anchor, level, text string
	line                      int
}

func (s statement) isIn(m features.Mapping) bool {
	return s.revision == m.Revision && s.page == m.Page && s.anchor == m.Anchor && (m.Lines == nil || slices.Contains(m.Lines, s.line))
}

func linesOf(path string) []string {
	GinkgoHelper()
	text, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func readStatements() (statements []statement) {
	GinkgoHelper()
	dir := os.Getenv("MCP_SPEC_DIR")
	if dir == "" {
		Skip("MCP_SPEC_DIR does not name a folder with the specification's statements.tsv")
	}
	for _, row := range linesOf(filepath.Join(dir, "statements.tsv"))[1:] {
		cells := strings.Split(row, "\t")
		line, err := strconv.Atoi(cells[2])
		Expect(err).NotTo(HaveOccurred())
		statements = append(statements, statement{revision: protocol.Revision(cells[0]), page: cells[1], line: line, anchor: cells[3], level: cells[4], text: cells[5]})
	}
	return statements
}

func mappedMusts() []statement {
	GinkgoHelper()
	musts := slices.DeleteFunc(readStatements(), func(s statement) bool { return s.level != "must" || s.revision < protocol.Rev20251125 })
	Expect(musts).NotTo(BeEmpty())
	return musts
}

func allMappings() []features.Mapping {
	return slices.Concat(features.Coverage(), features.ClientCoverage())
}

var _ = Describe("the statement map", func() {
	It("leaves no MUST over", func() {
		mappings := features.Coverage()
		Expect(slices.DeleteFunc(mappedMusts(), func(s statement) bool { return slices.ContainsFunc(mappings, s.isIn) })).To(BeEmpty())
	})

	It("leaves no MUST over that binds a client", func() {
		mappings, ofServers := features.ClientCoverage(), features.Coverage()
		namesClient := regexp.MustCompile(`\b(?i:clients?|clients and servers|both parties|implementations) \**MUST`)
		Expect(slices.DeleteFunc(mappedMusts(), func(s statement) bool {
			binds := namesClient.MatchString(s.text) || slices.ContainsFunc(ofServers, func(m features.Mapping) bool { return m.Reason == features.BindsClients && s.isIn(m) })
			return !binds || slices.ContainsFunc(mappings, s.isIn)
		})).To(BeEmpty())
	})

	It("has a MUST for every @must rule that judges anyone's client", func() {
		mappings := features.ClientCoverage()
		for _, rule := range features.Client() {
			for _, revision := range rule.Revisions {
				if rule.Level == features.Must && (rule.Passive || rule.Driven) && revision >= protocol.LatestLegacy {
					Expect(mappings).To(ContainElement(And(HaveField("Revision", revision), HaveField("Rules", ContainElement(rule.ID)))), "%s in %s", rule.ID, revision)
				}
			}
		}
	})

	It("names only sections and lines that hold a MUST", func() {
		musts := mappedMusts()
		var stale []string
		for _, m := range slices.DeleteFunc(allMappings(), func(m features.Mapping) bool { return m.Extension != "" }) {
			matched := slices.DeleteFunc(slices.Clone(musts), func(s statement) bool { return !s.isIn(m) })
			if len(matched) < max(1, len(m.Lines)) {
				stale = append(stale, fmt.Sprintf("%s/%s#%s %v", m.Revision, m.Page, m.Anchor, m.Lines))
			}
		}
		Expect(stale).To(BeEmpty())
	})

	It("names only rules that apply in the revision", func() {
		revisions := map[string][]protocol.Revision{}
		for _, rule := range slices.Concat(features.Server(), features.Client()) {
			revisions[rule.ID] = rule.Revisions
		}
		var unknown []string
		for _, m := range allMappings() {
			for _, id := range m.Rules {
				if !slices.Contains(revisions[id], m.Revision) && (m.Extension == "" || revisions[id] == nil) {
					unknown = append(unknown, fmt.Sprintf("%s in %s", id, m.Revision))
				}
			}
		}
		Expect(unknown).To(BeEmpty())
	})

	It("reads rules, reasons and whole sections", func() {
		const revision, page = protocol.Rev20251125, "basic/transports"
		Expect(features.Coverage()).To(ContainElements(
			features.Mapping{Revision: revision, Page: page, Anchor: "stdio", Lines: []int{33}, Rules: []string{"stdout-only-messages"}},
			features.Mapping{Revision: revision, Page: page, Anchor: "stdio", Lines: []int{34}, Reason: features.BindsClients, Note: "what is written to the server's stdin"},
			features.Mapping{Revision: revision, Page: page, Rules: []string{"message-utf8"}},
		))
	})
})

// withoutIndex gives one spelling to a folder's index page, which the site also serves as the folder.
func withoutIndex(location string) string { return strings.Replace(location, "/index", "", 1) }

var _ = It("links every rule to a page and an anchor that exist, in each of its revisions", func() {
	exists := map[string]bool{}
	for _, s := range readStatements() {
		page := string(s.revision) + "/" + s.page
		exists[withoutIndex(page)], exists[withoutIndex(page+"#"+s.anchor)] = true, s.anchor != ""
	}
	for _, line := range linesOf("testdata/locations.txt") {
		if fields := strings.Fields(line); len(fields) > 0 && fields[0] != "#" {
			for _, revision := range fields[1:] {
				exists[withoutIndex(revision+"/"+fields[0])] = true
			}
		}
	}
	var missing []string
	for _, rule := range slices.DeleteFunc(slices.Concat(features.Server(), features.Client()), isOfExtension) {
		for _, revision := range rule.Revisions {
			if location := string(revision) + "/" + rule.SpecLocation(revision); !exists[withoutIndex(location)] {
				missing = append(missing, location+" of "+rule.ID)
			}
		}
	}
	Expect(missing).To(BeEmpty(), "correct the @spec tag, or find the heading in the specification and add it to testdata/locations.txt")
})
