package faultyclient

import (
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpconform/mcp-conform/internal/tree"
)

// do sends a request to the endpoint, and once more after a login.
func (c *client) do(method, body string, header http.Header) (*http.Response, error) {
	for tries := 0; ; tries++ {
		address := c.url
		if c.token != "" && c.has("token-in-url") {
			address += "?access_token=" + c.token
		}
		request, err := http.NewRequestWithContext(c.ctx, method, address, strings.NewReader(body))
		if err != nil {
			return nil, err
		}
		request.Header = header
		c.addState(request)
		response, err := c.web.RoundTrip(request)
		if err != nil || tries > 0 || method == http.MethodDelete || response.Header.Get("WWW-Authenticate") == "" ||
			response.StatusCode == http.StatusForbidden && c.has("no-step-up") {
			return response, err
		}
		response.Body.Close()
		if err := c.logIn(response.Header.Get("WWW-Authenticate")); err != nil {
			return nil, err
		}
	}
}

func (c *client) addState(request *http.Request) {
	set := func(name, value string) {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	switch handshaken := c.revision != "" && c.revision != modern; {
	case handshaken && c.has("no-version-header"):
	case handshaken && c.has("own-version-header"):
		set("MCP-Protocol-Version", legacy[0])
	default:
		set("MCP-Protocol-Version", c.revision)
	}
	switch {
	case c.has("no-session-id"):
	case c.has("quotes-session-id") && c.session != "":
		set("Mcp-Session-Id", strconv.Quote(c.session))
	case c.has("undefined-session-id") && slices.Contains(legacy, c.revision):
		set("Mcp-Session-Id", cmp.Or(c.session, "undefined"))
	default:
		set("Mcp-Session-Id", c.session)
	}
	if c.token != "" && (request.Method != http.MethodDelete || !c.has("deletes-without-token")) {
		set("Authorization", "Bearer "+c.token)
	}
}

func (c *client) headersOf(message tree.Object) http.Header {
	header := http.Header{"Accept": {"application/json, text/event-stream"}, "Content-Type": {"application/json"}}
	if c.has("accepts-anything") {
		header.Set("Accept", "*/*")
	}
	if c.has("posts-plain-text") {
		header.Set("Content-Type", "text/plain")
	}
	if c.revision != modern {
		return header
	}
	if !c.has("no-method-header") {
		header.Set("Mcp-Method", message.Text("method"))
	}
	if name := message.Text("params", "name"); name != "" {
		if strings.ContainsFunc(name, func(r rune) bool { return r > '~' }) && !c.has("raw-name-header") {
			name = "=?base64?" + base64.StdEncoding.EncodeToString([]byte(name)) + "?="
		}
		header.Set("Mcp-Name", name)
		if c.has("header-for-absent-argument") && c.marks[0] != "" {
			header.Set("Mcp-Param-"+c.marks[0], "undefined")
		}
	}
	return header
}

func (c *client) post(message any) (tree.Object, error) {
	sent := tree.AsObject(message)
	response, err := c.do(http.MethodPost, tree.Show(message), c.headersOf(sent))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	c.session = cmp.Or(response.Header.Get("Mcp-Session-Id"), c.session)
	contentType := response.Header.Get("Content-Type")
	if !c.has("compares-whole-content-type") {
		contentType, _, _ = strings.Cut(contentType, ";")
	}
	switch {
	case response.StatusCode >= http.StatusBadRequest:
		body, _ := io.ReadAll(response.Body) // it may hold no error
		refusal, _ := tree.Parse(body)
		code, _ := tree.AsObject(refusal).Get("error", "code").(float64)
		return nil, rpcError{int(code), response.StatusCode}
	case !isRequest(sent) && !c.has("reads-body-of-202"):
		return nil, nil
	case contentType == "text/event-stream" && !c.has("reads-only-json"):
		return c.follow(response.Body, sent["id"])
	case contentType != "application/json" || c.has("reads-only-streams"):
		return nil, errors.New("unexpected Content-Type")
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	return c.take(string(body), sent["id"])
}

// stream is what is known of an event stream so far.
type stream struct {
	lastID string
	retry  time.Duration
	data   []string
}

// follow reads a reply to its response, and resumes it once.
func (c *client) follow(body io.Reader, id any) (tree.Object, error) {
	var s stream
	if response, err := c.readEvents(body, &s, id); response != nil || err != nil || s.lastID == "" || c.has("never-resumes") {
		return response, err
	}
	if !c.has("resumes-at-once") {
		time.Sleep(s.retry)
	}
	resumed, err := c.do(http.MethodGet, "", http.Header{"Accept": {"text/event-stream"}, "Last-Event-Id": {s.lastID}})
	if err != nil {
		return nil, err
	}
	defer resumed.Body.Close()
	return c.readEvents(resumed.Body, &s, id)
}

func (c *client) readEvents(body io.Reader, s *stream, id any) (tree.Object, error) {
	lineEnd := regexp.MustCompile("\r\n|\n|\r")
	if c.has("splits-at-lf-only") {
		lineEnd = regexp.MustCompile("\r?\n")
	} else if c.has("splits-at-u2028") {
		lineEnd = regexp.MustCompile("\r\n|\n|\r|\u2028")
	}
	pending, afterCR, buffer := "", false, make([]byte, 1<<20)
	for {
		n, readErr := body.Read(buffer)
		text := strings.TrimPrefix(string(buffer[:n]), "\ufeff")
		if afterCR && !c.has("forgets-cr-between-reads") {
			text = strings.TrimPrefix(text, "\n")
		}
		lines := lineEnd.Split(pending+text, -1)
		pending, afterCR = lines[len(lines)-1], strings.HasSuffix(text, "\r")
		for _, line := range lines[:len(lines)-1] {
			if response, err := c.readLine(line, s, id); response != nil || err != nil {
				return response, err
			}
		}
		if readErr != nil {
			return nil, nil //nolint:nilerr // the caller may resume
		}
	}
}

func (c *client) readLine(line string, s *stream, id any) (tree.Object, error) {
	name, value, _ := strings.Cut(line, ":")
	switch value = strings.TrimPrefix(value, " "); {
	case line == "":
		data := strings.Join(s.data, "\n")
		if s.data = nil; data != "" {
			return c.take(data, id)
		}
	case name == "" && c.has("refuses-comments"):
		return nil, errors.New("a line without a field")
	case name == "data" && c.has("keeps-one-data-line"):
		s.data = []string{value}
	case name == "data":
		s.data = append(s.data, value)
	case name == "id":
		s.lastID = value
	case name == "retry":
		s.retry, _ = time.ParseDuration(value + "ms") // or there is no wait
	}
	return nil, nil
}

// tryStream opens the GET stream, and has no use for it.
func (c *client) tryStream() error {
	response, err := c.do(http.MethodGet, "", http.Header{"Accept": {"text/event-stream"}})
	if err != nil {
		return err
	}
	if response.Body.Close(); response.StatusCode != http.StatusOK && c.session != "" && c.has("needs-get-stream") {
		return rpcError{status: response.StatusCode}
	}
	return nil
}

func (c *client) close() error {
	if c.session == "" && !c.has("deletes-without-session") || c.has("no-delete") {
		return nil
	}
	response, err := c.do(http.MethodDelete, "", http.Header{})
	if err != nil {
		return err
	}
	if response.Body.Close(); response.StatusCode != http.StatusNoContent && c.has("fails-on-refused-delete") {
		return rpcError{status: response.StatusCode}
	}
	return nil
}
