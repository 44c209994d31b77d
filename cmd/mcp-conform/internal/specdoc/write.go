package specdoc

import (
	"bytes"
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"text/template"

	"github.com/mcpconform/mcp-conform/internal/htmlpage"
)

var (
	//go:embed html.tmpl
	htmlTemplate string
	//go:embed html.css
	htmlStyle string
	//go:embed markdown.tmpl
	markdownTemplate string
)

func funcsWith(own template.FuncMap) template.FuncMap {
	maps.Copy(own, template.FuncMap{
		"span": RevisionSpan, "words": words, "shapeAnchor": shapeAnchor,
		"glossaryIntro": func() string { return glossaryIntro },
		"shapesIntro":   func() string { return shapesIntro },
		"coverageIntro": func() string { return coverageIntro },
	})
	return own
}

// HTML returns d as one offline page.
func (d Document) HTML() ([]byte, error) {
	return htmlpage.Page{Template: htmlTemplate, Style: htmlStyle, Funcs: funcsWith(template.FuncMap{"highlight": highlight})}.Render(d)
}

// Markdown returns d in GitHub's Markdown.
func (d Document) Markdown() ([]byte, error) {
	parsed, err := template.New("").Funcs(funcsWith(template.FuncMap{"text": markdownText, "code": markdownCode, "slug": htmlpage.Slug})).Parse(markdownTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = parsed.Execute(&out, d)
	return out.Bytes(), err
}

// markdownCode returns text as code in a cell of a table.
func markdownCode(text string) string {
	text = strings.ReplaceAll(text, "|", `\|`)
	if strings.Contains(text, "`") {
		return "`` " + text + " ``"
	}
	return "`" + text + "`"
}

// words writes a slice with spaces between its items.
func words(slice any) string { return strings.Trim(fmt.Sprint(slice), "[]") }

// gherkinLine is a line, cut around its keyword if it has one.
type gherkinLine struct{ Indent, Keyword, Rest string }

// IsRow reports whether the line is in a table, which wrapping would break.
func (l gherkinLine) IsRow() bool { return strings.HasPrefix(l.Rest, "|") }

var gherkinParts = regexp.MustCompile(`^( *)((?:Given|When|Then|And|But) |(?:Background|Scenario|Scenario Outline|Examples|Why|Fix|In short|(?:Fix in|Breaks) [a-z\d, -]+):)?(.*)`)

func highlight(source string) (lines []gherkinLine) {
	for line := range strings.SplitSeq(source, "\n") {
		parts := gherkinParts.FindStringSubmatch(line)
		lines = append(lines, gherkinLine{parts[1], parts[2], parts[3]})
	}
	return lines
}
