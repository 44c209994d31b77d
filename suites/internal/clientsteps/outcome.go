package clientsteps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/mcpclient/oauth"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport"
)

// outcome is what the caller got from its latest call.
type outcome struct {
	result jsontext.Value
	err    error
	// examined is set once a step has expected the error. Any other error fails the scenario.
	examined bool
	// heard is what the host had heard when the call returned.
	heard []string
}

func (o outcome) succeeded() error {
	if o.err != nil {
		return scenario.Expected("success", "the error "+o.err.Error())
	}
	return nil
}

var namedErrors = map[string]error{
	"cancelled":            context.Canceled,
	"capability missing":   mcpclient.ErrCapabilityMissing,
	"closed":               mcpclient.ErrClosed,
	"endless list":         mcpclient.ErrEndlessList,
	"malformed":            protocol.ErrMalformed,
	"no reply":             transport.ErrNoReply,
	"not ready":            mcpclient.ErrNotReady,
	"sampling refused":     mcpclient.ErrSamplingRefused,
	"timeout":              mcpclient.ErrTimeout,
	"too large":            transport.ErrTooLarge,
	"too many rounds":      mcpclient.ErrTooManyRounds,
	"unsupported revision": mcpclient.ErrUnsupportedRevision,
	"untrusted":            oauth.ErrUntrusted,
}

func (w *World) outcomeSteps() phrases {
	return phrases{
		"the call succeeds":                     func() error { return w.last.succeeded() },
		"the result has {json}":                 w.expectResult,
		"the result is the text {json}":         func(quoted string) error { return w.expectText(jsontext.Value(quoted)) },
		"the result is a text of {int} letters": func(n int) error { return w.expectText(encode(letters(n))) },
		"the result lists: {text}":              func(want string) error { return w.expectNames(want, func(string) bool { return false }) },
		"the result lists, among others: {text}": func(want string) error {
			return w.expectNames(want, func(name string) bool { return !slices.Contains(strings.Split(want, ", "), name) })
		},
		"the call fails as {string}": func(name string) error {
			if namedErrors[name] == nil {
				return fmt.Errorf("no error is called %q", name)
			}
			return w.expectError(strconv.Quote(name), errors.Is(w.last.err, namedErrors[name]))
		},
		"the call fails with the MCP error {int}": func(code int) error {
			return w.expectError(strconv.Itoa(code), errors.Is(w.last.err, &protocol.Error{Code: code}))
		},
		"the call fails with HTTP {int}": func(code int) error {
			status, ok := errors.AsType[*transport.StatusError](w.last.err)
			return w.expectError(fmt.Sprint("HTTP ", code), ok && status.StatusCode == code)
		},
	}
}

func (w *World) expectError(name string, matches bool) error {
	switch w.last.examined = true; {
	case w.last.err == nil:
		return scenario.Expected("the error "+name, "the result "+string(w.last.result))
	case !matches:
		return scenario.Expected("the error "+name, w.last.err.Error())
	}
	return nil
}

func (w *World) expectResult(pattern string) error {
	if err := w.last.succeeded(); err != nil {
		return err
	}
	return expectJSON("the result", w.last.result, pattern)
}

func (w *World) expectText(quoted jsontext.Value) error {
	return w.expectResult(fmt.Sprintf(`{"content":[{"type":"text","text":%s}],"isError":null}`, string(quoted)))
}

// expectNames compares the names in a list, having left out those that ignore picks.
func (w *World) expectNames(want string, ignore func(name string) bool) error {
	if err := w.last.succeeded(); err != nil {
		return err
	}
	var list listing[struct {
		Name string `json:"name"`
	}]
	if err := protocol.Unmarshal(w.last.result, &list); err != nil {
		return err
	}
	var names []string
	for _, item := range list.Items {
		names = append(names, item.Name)
	}
	return expectList(slices.DeleteFunc(names, ignore), want)
}
