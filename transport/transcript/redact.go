package transcript

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Redacted stands where a secret was.
const Redacted = "[redacted]"

// shortestSecret keeps values such as "1" or "true" from blanking out ordinary text.
const shortestSecret = 8

// Redactor removes secrets from what leaves the process. Headers go by name, all else by value.
type Redactor struct {
	headers []string
	values  *strings.Replacer
}

// NewRedactor returns a Redactor for the given values of eight characters or more, for the
// named headers, and for the headers that always carry credentials.
func NewRedactor(values, headers []string) *Redactor {
	r := &Redactor{headers: []string{"Authorization", "Proxy-Authorization", "Cookie", "Set-Cookie"}}
	for _, name := range headers {
		r.headers = append(r.headers, http.CanonicalHeaderKey(name))
	}
	var spellings []string
	for _, value := range values {
		if len(value) < shortestSecret {
			continue
		}
		quoted, _ := jsontext.AppendQuote(nil, value)
		inJSON := string(quoted[1 : len(quoted)-1])
		inHTMLSafeJSON := strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`).Replace(inJSON)
		spellings = append(spellings, value, inJSON, inHTMLSafeJSON, strings.ReplaceAll(inJSON, "/", `\/`))
		inQuery := url.QueryEscape(value)
		spellings = append(spellings, inQuery, strings.ReplaceAll(inQuery, "+", "%20"), url.PathEscape(value))
	}
	// The longest goes first, in case one secret starts with another.
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	for _, spelling := range slices.Compact(spellings) {
		pairs = append(pairs, spelling, Redacted)
	}
	r.values = strings.NewReplacer(pairs...)
	return r
}

// Text returns text without the secret values.
func (r *Redactor) Text(text string) string { return r.values.Replace(text) }

// Entry returns a copy of entry without secrets.
func (r *Redactor) Entry(entry Entry) Entry {
	entry.URL, entry.Note = r.Text(entry.URL), r.Text(entry.Note)
	if text := r.Text(string(entry.Data)); text != string(entry.Data) {
		entry.Data = []byte(text)
	}
	entry.Header = entry.Header.Clone()
	for name, values := range entry.Header {
		for i, value := range values {
			if slices.Contains(r.headers, http.CanonicalHeaderKey(name)) {
				value = Redacted
			}
			values[i] = r.Text(value)
		}
	}
	return entry
}
