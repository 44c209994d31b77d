package faultyclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/program"
)

const modern = "2026-07-28"

var legacy = []string{"2025-11-25", "2025-06-18", "2025-03-26"}

type object = map[string]any

// Program returns the client with some faults, by their names.
func Program(faults ...string) program.Program {
	return func(ctx context.Context, server program.Server) program.End {
		c := &client{ctx: ctx, faults: faults, url: server.Address, web: new(http.Transport)}
		defer c.web.CloseIdleConnections()
		if c.send = c.post; server.Transport == features.Stdio {
			hangUp, err := c.dial(server.Address)
			if err != nil {
				return program.End{Failure: "has failed", Reason: err.Error()}
			}
			defer hangUp()
		}
		if err := c.routine(); err != nil {
			return program.End{Failure: "has failed", Reason: err.Error()}
		}
		return program.End{}
	}
}

type client struct {
	ctx    context.Context
	faults []string
	// send returns the response to a request, and nil for anything else.
	send func(message any) (tree.Object, error)
	// write is set on stdio.
	write func(messages ...any) error

	url            string
	web            *http.Transport
	session, token string

	revision string
	lastID   int
	state    any
	marks    []string
}

func (c *client) has(fault string) bool { return slices.Contains(c.faults, fault) }

// rpcError is an error response, or an HTTP error without one.
type rpcError struct{ code, status int }

func (e rpcError) Error() string { return fmt.Sprintf("error %d, HTTP %d", e.code, e.status) }

func (c *client) routine() error {
	if err := c.connect(); err != nil {
		return err
	}
	if c.has("crashes-after-handshake") {
		return errors.New("crash")
	}
	tools, err := c.listTools()
	if err == nil && c.has("lists-twice") { // which is no fault
		tools, err = c.listTools()
	}
	if err != nil {
		return err
	}
	if c.has("late-initialized") {
		_ = c.notify("notifications/initialized", object{})
	}
	for _, name := range tools {
		if err := c.callTool(name); err != nil {
			return err
		}
		if c.has("calls-first-tool-only") {
			break
		}
	}
	c.misbehave()
	if err := c.close(); err != nil || !c.has("crashes-at-end") {
		return err
	}
	return errors.New("crash")
}

// misbehave sends what the routine does not call for, and ignores what comes of it.
func (c *client) misbehave() {
	call := func(id int, meta object) object {
		return c.envelope(id, "tools/call", object{"name": "alpha", "_meta": meta})
	}
	switch {
	case c.has("batches-a-ping"):
		_, _ = c.send([]any{c.envelope(100, "ping", object{})})
	case c.has("pings-in-any-revision"):
		_, _ = c.request("ping", object{})
	case c.has("lists-prompts"):
		_, _ = c.request("prompts/list", object{})
	case c.has("responds-unasked"):
		_, _ = c.send(object{"jsonrpc": "2.0", "id": 1, "result": object{}})
	case c.has("cancels-id-as-string"):
		_ = c.notify("notifications/cancelled", object{"requestId": fmt.Sprint(c.lastID)})
	case c.has("cancels-too-late"): // which is no fault
		_ = c.notify("notifications/cancelled", object{"requestId": c.lastID})
	case c.has("calls-at-once-with-id-1"):
		_ = c.write(call(1, object{}), call(1, object{}))
	case c.has("calls-at-once-with-one-token"):
		_ = c.write(call(100, object{"progressToken": "t"}), call(101, object{"progressToken": "t"}))
	}
}

func (c *client) connect() error {
	if c.has("no-handshake") {
		return nil
	}
	if c.has("handshake-first") && c.initialize() == nil {
		return nil
	}
	c.revision = modern
	discovery, err := c.request("server/discover", object{})
	refusal, refused := errors.AsType[rpcError](err)
	switch {
	case len(discovery.Array("supportedVersions")) > 1 && c.has("needs-a-single-revision"):
		return errors.New("several revisions")
	case !refused:
		return err
	case refusal.code <= -32020 && refusal.code >= -32022 && !c.has("falls-back-on-modern-error"):
		return err
	case refusal.code != -32601 && c.has("falls-back-on-one-code"):
		return err
	}
	return c.initialize()
}

func (c *client) capabilities() object {
	if c.has("hides-roots") {
		return object{}
	}
	return object{"roots": object{}}
}

func (c *client) initialize() error {
	c.revision, c.session = "", ""
	result, err := c.request("initialize", object{"protocolVersion": legacy[0], "capabilities": c.capabilities(), "clientInfo": object{"name": "faulty", "version": "1"}})
	if err != nil {
		return err
	}
	c.revision = result.Text("protocolVersion")
	switch unknown := !slices.Contains(legacy, c.revision); {
	case unknown && c.has("goes-on-unconfirmed"):
	case unknown && !c.has("takes-any-revision"):
		return errors.New("unknown revision")
	case c.session == "" && c.has("needs-session-id"):
		return errors.New("no session")
	case c.has("initialized-with-id"):
		_, _ = c.request("notifications/initialized", object{})
	case !c.has("no-initialized") && !c.has("late-initialized"):
		err = c.notify("notifications/initialized", object{})
	}
	if err != nil || c.write != nil {
		return err
	}
	return c.tryStream()
}

func (c *client) listTools() (names []string, _ error) {
	params := object{}
	if c.has("starts-with-empty-cursor") {
		_, _ = c.request("tools/list", object{"cursor": ""})
	}
	for {
		page, err := c.request("tools/list", params)
		if err != nil {
			return nil, err
		}
		for _, tool := range page.Objects("tools") {
			if mark := tool.Text("inputSchema", "properties", "a", "x-mcp-header"); !strings.Contains(mark, " ") {
				names, c.marks = append(names, tool.Text("name")), append(c.marks, mark)
			} else if c.has("takes-any-header-mark") {
				names = append(names, tool.Text("name"))
			} else if c.has("drops-list-with-bad-mark") {
				return nil, errors.New("a bad mark")
			}
		}
		cursor, more := page.LookupText("nextCursor")
		if !more || c.has("reads-one-page") || cursor == "" && c.has("stops-at-empty-cursor") {
			return names, nil
		}
		params = object{"cursor": cursor}
	}
}

func (c *client) callTool(name string) error {
	params := object{"name": name, "arguments": object{}, "_meta": object{"progressToken": name}}
	if c.has("null-arguments") {
		params["arguments"] = nil
	}
	if c.state != nil {
		params["requestState"] = c.state
	}
	result, err := c.request("tools/call", params)
	if refusal, _ := errors.AsType[rpcError](err); refusal.status == http.StatusNotFound && c.session != "" && !c.has("no-renewal") {
		if err = c.initialize(); err == nil {
			result, err = c.request("tools/call", params)
		}
	}
	if result.Text("resultType") != "input_required" {
		return err
	}
	answers := object{}
	for key := range result.Object("inputRequests") {
		answers[key] = c.roots()
	}
	if !c.has("retries-without-input") {
		params["inputResponses"] = answers
	}
	if !c.has("drops-request-state") {
		params["requestState"] = result.Get("requestState")
	}
	if c.has("keeps-request-state") {
		c.state = result.Get("requestState")
	}
	_, err = c.request("tools/call", params)
	return err
}

func (c *client) roots() object {
	if c.has("root-is-a-path") {
		return object{"roots": []object{{"uri": "/project"}}}
	}
	return object{"roots": []object{{"uri": "file:///project"}}}
}

func (c *client) envelope(id int, method string, params object) object {
	if c.revision == modern {
		meta := tree.Object(params).Object("_meta").With("io.modelcontextprotocol/protocolVersion", modern)
		if !c.has("no-capabilities-in-meta") {
			meta["io.modelcontextprotocol/clientCapabilities"] = c.capabilities()
		}
		params = tree.Object(params).With("_meta", object(meta))
	}
	return object{"jsonrpc": "2.0", "id": id, "method": method, "params": params}
}

func (c *client) request(method string, params object) (tree.Object, error) {
	if c.lastID++; c.has("always-id-1") {
		c.lastID = 1
	}
	response, err := c.send(c.envelope(c.lastID, method, params))
	switch kind := response.Text("result", "resultType"); {
	case err != nil:
		return nil, err
	case response.Object("result") == nil:
		code, _ := response.Get("error", "code").(float64)
		return nil, rpcError{code: int(code)}
	case !slices.Contains([]string{"", "complete", "input_required"}, kind) && !c.has("takes-any-result-type"):
		return nil, errors.New("unknown resultType")
	}
	return response.Object("result"), nil
}

func (c *client) notify(method string, params object) error {
	message := object{"jsonrpc": "2.0", "method": method, "params": params}
	if c.has("null-params") {
		message["params"] = nil
	}
	_, err := c.send(message)
	return err
}

// take deals with a line or the data of an event, and returns the response if that is in it.
func (c *client) take(text string, id any) (response tree.Object, _ error) {
	value, err := tree.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	messages, isBatch := value.([]any)
	if !isBatch || c.has("reads-no-batch") {
		messages = []any{value}
	}
	for _, item := range messages {
		switch message := tree.AsObject(item); {
		case message == nil:
			return nil, errors.New("no message")
		case !message.Has("method"), c.has("takes-first-message") && !message.Has("id"), c.has("takes-request-for-response") && fmt.Sprint(message["id"]) == fmt.Sprint(id):
			response = message
		case message.Has("id"):
			if err := c.answer(message); err != nil {
				return nil, err
			}
		}
	}
	return response, nil
}

// answer gives up where a real client would hang, which no test can wait for.
func (c *client) answer(request tree.Object) error {
	response := object{"jsonrpc": "2.0", "id": request["id"], "result": object{}}
	switch method := request.Text("method"); {
	case method == "ping" && c.has("ignores-ping"), method != "ping" && c.has("ignores-input"):
		return errors.New("unexpected request")
	case method != "ping":
		response["result"] = c.roots()
	}
	_, err := c.send(response)
	if c.has("answers-twice") {
		_, err = c.send(response)
	}
	return err
}
