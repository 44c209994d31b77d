// Package htmlpage is what the HTML report and the HTML catalogue share: one offline file,
// its look, its filters, and a Content-Security-Policy that allows nothing else.
package htmlpage

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
	"unicode"
)

var (
	//go:embed page.html
	frame string
	//go:embed page.css
	sharedStyle string
	//go:embed page.js
	script string
)

// Page is one kind of document.
type Page struct {
	// Template defines "title" and "body". Besides Funcs it may call slug, and the template "filter-buttons".
	Template string
	// Style follows the shared style sheet. The policy refuses style attributes.
	Style string
	Funcs template.FuncMap
}

// Render returns the document for data.
func (p Page) Render(data any) ([]byte, error) {
	parsed, err := template.New("page").Funcs(template.FuncMap{"slug": Slug}).Funcs(p.Funcs).Parse(frame + p.Template)
	if err != nil {
		return nil, err
	}
	style := sharedStyle + p.Style
	var out bytes.Buffer
	err = parsed.Execute(&out, map[string]any{
		"Policy": fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'", hashSource(style), hashSource(script)),
		"Style":  template.CSS(style),
		"Script": template.JS(script),
		"Data":   data,
	})
	return out.Bytes(), err
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Slug returns text as one word, for an id or a filter's value.
func Slug(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
}
