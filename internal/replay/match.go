package replay

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// key is what has to be equal for a request to match.
type key struct{ method, params, revision string }

func (k key) String() string {
	text := strings.TrimSpace(fmt.Sprintf("%.100s %.300s", k.method, k.params))
	if k.revision != "" {
		text += fmt.Sprintf(" in %.20s", k.revision)
	}
	return text
}

func keyOf(httpMethod string, body []byte) (key, protocol.Message) {
	if len(bytes.TrimSpace(body)) == 0 {
		return key{method: httpMethod}, protocol.Message{}
	}
	message, err := protocol.Decode(body)
	switch {
	case err != nil:
		return key{params: string(bytes.TrimSpace(body))}, message
	case message.IsResponse():
		return key{method: "a response"}, message
	case message.Method == protocol.NotifyCancelled:
		return key{method: message.Method}, message
	}
	var params, meta protocol.Meta
	_ = protocol.Unmarshal(message.Params, &params) // absent params match empty ones
	_ = protocol.Unmarshal(params["_meta"], &meta)
	delete(params, "_meta")
	if arguments := string(params["arguments"]); arguments == "{}" || arguments == "null" {
		delete(params, "arguments")
	}
	if message.Method == protocol.MethodInitialize {
		delete(params, "clientInfo")
		delete(params, "capabilities")
	}
	text, _ := protocol.Marshal(params)
	_ = text.Format(jsontext.ReorderRawObjects(true), jsontext.CanonicalizeRawFloats(true))
	return key{message.Method, string(text), strings.Trim(string(meta[protocol.MetaProtocolVersion]), `"`)}, message
}

// accepts lets any text stand where a secret was taken out of the recording.
func (k key) accepts(live key) bool {
	if k.method != live.method || k.revision != live.revision {
		return false
	}
	parts := strings.Split(k.params, transcript.Redacted)
	if len(parts) == 1 {
		return k.params == live.params
	}
	rest, found := strings.CutPrefix(live.params, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if found {
			_, rest, found = strings.Cut(rest, part)
		}
	}
	return found && strings.HasSuffix(rest, parts[len(parts)-1])
}

// find returns the turn for a request. Equal requests get their turns in order, and then the
// last again. Those of the recorded session that the client stands in for come first.
func (c *Client) find(live key) (*turn, *protocol.Error) {
	var matches, atHome []*turn
	for _, t := range c.recording.turns {
		if t.key.accepts(live) {
			if matches = append(matches, t); t.session == c.home {
				atHome = append(atHome, t)
			}
		}
	}
	unused := func(t *turn) bool { return !c.used[t] }
	switch {
	case matches == nil:
		return nil, c.recording.miss(live)
	case live.method == protocol.MethodInitialize:
		matches = matches[c.recording.handshakes%len(matches):]
		c.recording.handshakes++
		c.home = matches[0].session
		clear(c.used)
	case live.method == protocol.MethodDiscover && !slices.ContainsFunc(matches, unused):
		clear(c.used) // it takes one more client to ask once more
	case atHome != nil:
		matches = atHome
	}
	found := matches[len(matches)-1]
	if i := slices.IndexFunc(matches, unused); i >= 0 {
		found = matches[i]
	}
	c.used[found] = true
	return found, nil
}

// miss names the recorded request that has the most in common with live.
func (r *Recording) miss(live key) *protocol.Error {
	nearest, best := key{method: "nothing"}, []int{-1}
	for _, t := range r.turns {
		k := t.key
		score := []int{commonStart(k.method+" ", live.method+" "), commonStart(k.params, live.params) + commonEnd(k.params, live.params)}
		if t.request.IsRequest() && slices.Compare(score, best) > 0 {
			nearest, best = k, score
		}
	}
	code := protocol.CodeInvalidParams
	if nearest.method != live.method {
		code = protocol.CodeMethodNotFound
	}
	return &protocol.Error{Code: code, Message: fmt.Sprintf("the recording does not hold %s; the nearest is %s", live, nearest)}
}

func commonStart(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func commonEnd(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
