package steps

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/tree"
)

// The {text} at the end of these phrases is any number of variations: see vary.
func (w *World) sendingSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Shared, "the client sends {string}{text}", func(method, variations string) error {
		return w.sendVaried(probe.Request{Method: method}, variations)
	})
	v.Add(scenario.Shared, "the client sends the notification {string}{text}", w.sendNotification)
	v.Add(scenario.Shared, "the client sends a harmless request{text}", w.sendHarmless)
	v.Add(scenario.Shared, "the client sends a list request{text}", w.sendListRequest)
	for _, verb := range []string{http.MethodGet, http.MethodDelete} {
		v.Add(scenario.Isolated, "the client sends an HTTP "+verb+"{text}", func(variations string) error {
			return w.sendVaried(probe.Request{Verb: verb}, variations)
		})
	}
}

func (w *World) sendNotification(method, variations string) error {
	// The handshake's own notification is the only one that every server has to know.
	return w.sendVaried(probe.Request{Method: method, Notification: true, Exotic: !strings.HasSuffix(method, "/initialized")}, variations)
}

func (w *World) sendHarmless(variations string) error {
	request, err := w.harmless()
	if err != nil {
		return err
	}
	return w.sendVaried(request, variations)
}

func (w *World) sendListRequest(variations string) error {
	if lists := w.declaredLists(); len(lists) > 0 {
		return w.sendVaried(probe.Request{Method: lists[0]}, variations)
	}
	return w.sendHarmless(variations)
}

func (w *World) sendVaried(request probe.Request, variations string) error {
	if err := vary(&request, variations); err != nil {
		return err
	}
	return w.send(request)
}

var variation = regexp.MustCompile(`^(?: and)? (?:(with the header|without the header) "([^"]*)"|(with the id|with the params|with the invalid params) (.+))`)

// vary applies phrases such as `with the header "K: V"`, `without the header "K"`,
// `with the id 0` and `with the params {…}`. One that takes JSON comes last.
func vary(request *probe.Request, variations string) error {
	for variations != "" {
		match := variation.FindStringSubmatch(variations)
		if match == nil {
			return fmt.Errorf("the step does not understand %q", strings.TrimSpace(variations))
		}
		variations = variations[len(match[0]):]
		kind, argument := match[1]+match[3], match[2]+match[4]
		request.Exotic = request.Exotic || kind != "with the params"
		switch kind {
		case "with the header":
			name, value, _ := strings.Cut(argument, ":")
			setHeader(request, name, strings.TrimSpace(value))
		case "without the header":
			setHeader(request, argument)
		case "with the id":
			if err := request.ID.UnmarshalJSON([]byte(argument)); err != nil {
				return err
			}
		default:
			params, err := tree.Parse([]byte(argument))
			if request.Params = tree.AsObject(params); err != nil || request.Params == nil {
				return fmt.Errorf("the params are not a JSON object: %s", argument)
			}
		}
	}
	return nil
}

// setHeader replaces a header of request. With no values, it leaves the header out.
func setHeader(request *probe.Request, name string, values ...string) {
	if request.Header == nil {
		request.Header = http.Header{}
	}
	request.Header[http.CanonicalHeaderKey(name)] = values
}
