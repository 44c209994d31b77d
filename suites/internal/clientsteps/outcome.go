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

func outcomeSteps() []definition {
	return []definition{
		checksOutcome("the call succeeds", do(func(w *World) error { return w.last.succeeded() })),
		checksOutcome("the result has {json}", do1(asPattern, (*World).expectResult)),
		checksOutcome("the result is the text {json}", do1(as[string], (*World).expectText)),
		checksOutcome("the result lists: {text}", do1(asText, func(w *World, want string) error {
			return w.expectNames(want, func(string) bool { return false })
		})),
		checksOutcome("the result lists, among others: {text}", do1(asText, func(w *World, want string) error {
			return w.expectNames(want, func(name string) bool { return !slices.Contains(strings.Split(want, ", "), name) })
		})),
		checksOutcome("the call fails as {string}", do1(asErrorName, func(w *World, name string) error {
			return w.expectError(strconv.Quote(name), errors.Is(w.last.err, namedErrors[name]))
		})),
		checksOutcome("the call fails with the MCP error {int}", do1(asInt, func(w *World, code int) error {
			return w.expectError(strconv.Itoa(code), errors.Is(w.last.err, &protocol.Error{Code: code}))
		})),
		checksOutcome("the call fails with HTTP {int}", do1(asInt, func(w *World, code int) error {
			status, ok := errors.AsType[*transport.StatusError](w.last.err)
			return w.expectError(fmt.Sprint("HTTP ", code), ok && status.StatusCode == code)
		})),
	}
}

func checksOutcome(phrase string, bind binder) definition {
	return needs(hasCalled, checks(phrase, bind))
}

func asErrorName(w *scenario.Written, i int) (string, error) {
	name := w.Arg(i)
	if namedErrors[name] == nil {
		return "", fmt.Errorf("no error is called %q", name)
	}
	return name, nil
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

func (w *World) expectResult(expect expectation) error {
	if err := w.last.succeeded(); err != nil {
		return err
	}
	return expect("the result", decode(w.last.result))
}

func (w *World) expectText(text string) error {
	return w.expectResult(matching(object{"content": []any{object{"type": "text", "text": text}}, "isError": nil}))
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
