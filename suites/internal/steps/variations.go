package steps

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// variation changes a request. Its pattern is a phrase that may follow "the client sends …".
type variation struct {
	pattern *regexp.Regexp
	// legal variations leave the request ordinary. The others make it negative.
	legal bool
	apply func(request *probe.Request, argument string) error
}

func phrase(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?: and)? ` + pattern) }

// One that takes JSON comes last in a step, because it takes the rest of the line.
var variations = []variation{
	{phrase(`with the header "([^"]*)"`), false, func(r *probe.Request, line string) error {
		name, value, _ := strings.Cut(line, ":")
		setHeader(r, name, strings.TrimSpace(value))
		return nil
	}},
	{phrase(`without the header "([^"]*)"`), false, func(r *probe.Request, name string) error {
		setHeader(r, name)
		return nil
	}},
	{phrase(`with lower-case header names()`), false, func(r *probe.Request, _ string) error {
		r.LowerCase = true
		return nil
	}},
	{phrase(`with "Mcp-Name" in base64()`), false, func(r *probe.Request, _ string) error {
		name, _ := r.Name()
		setHeader(r, protocol.HeaderName, inBase64(name))
		return nil
	}},
	{phrase(`in version "([^"]*)"`), false, func(r *probe.Request, version string) error {
		r.Version = protocol.Revision(version)
		return nil
	}},
	{phrase(`without "([^"]*)" in _meta`), false, omit},
	{phrase(`without (params)`), false, omit},
	{phrase(`with the id (.+)`), false, func(r *probe.Request, id string) error { return r.ID.UnmarshalJSON([]byte(id)) }},
	{phrase(`with the params (.+)`), true, setParams},
	{phrase(`with the invalid params (.+)`), false, setParams},
}

// vary applies the variations that text spells out.
func vary(request *probe.Request, text string) error {
	for text != "" {
		i := slices.IndexFunc(variations, func(v variation) bool { return v.pattern.MatchString(text) })
		if i < 0 {
			return fmt.Errorf("the step does not understand %q", strings.TrimSpace(text))
		}
		match := variations[i].pattern.FindStringSubmatch(text)
		if err := variations[i].apply(request, match[1]); err != nil {
			return err
		}
		request.Negative, text = request.Negative || !variations[i].legal, text[len(match[0]):]
	}
	return nil
}

func omit(request *probe.Request, name string) error {
	request.Omit = append(slices.Clip(request.Omit), name)
	return nil
}

func setParams(request *probe.Request, text string) error {
	params, err := tree.Parse([]byte(text))
	if request.Params = tree.AsObject(params); err != nil || request.Params == nil {
		return fmt.Errorf("the params are not a JSON object: %s", text)
	}
	return nil
}

// setHeader replaces a header of request. With no values, it leaves the header out.
func setHeader(request *probe.Request, name string, values ...string) {
	header := http.Header{}
	maps.Copy(header, request.Header)
	header[http.CanonicalHeaderKey(name)] = values
	request.Header = header
}

func inBase64(value string) string {
	return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(value)) + "?="
}
