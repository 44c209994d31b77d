package specdoc_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("links each statement of the coverage to the heading above it", func() {
	dir := os.Getenv("MCP_SPEC_DIR")
	if dir == "" {
		Skip("MCP_SPEC_DIR does not name a folder with the specification's statements.tsv")
	}
	table, err := os.ReadFile(filepath.Join(dir, "statements.tsv"))
	Expect(err).NotTo(HaveOccurred())
	var sections []string
	sectionAt := map[string]string{}
	for row := range strings.Lines(string(table)) {
		cells := strings.Split(row, "\t")
		page, line, anchor := cells[0]+"/"+cells[1], cells[2], cells[3]
		section := strings.TrimSuffix("https://modelcontextprotocol.io/specification/"+strings.TrimSuffix(page, "/index")+"#"+anchor, "#")
		sections, sectionAt[page+":"+line] = append(sections, section), section
	}

	source := regexp.MustCompile(`.*/docs/specification/(.*)\.mdx\?plain=1#L(\d+)$`)
	rows := pageOf(builtIn().Review("")).Find(".outcome", "tr").Having("data-item")
	statements := 0
	for i := range rows {
		links := rows[i : i+1].Find("a").Values("href")
		if strings.HasPrefix(links[0], "https://github.com/") { // an extension, whose map the tests of features hold to its text
			continue
		}
		Expect(sections).To(ContainElement(links[0]))
		for _, link := range links[1:] {
			if !strings.HasPrefix(link, "#") {
				statements++
				Expect(sectionAt[source.ReplaceAllString(link, "$1:$2")]).To(Equal(links[0]), link)
			}
		}
	}
	Expect(statements).NotTo(BeZero())
})
