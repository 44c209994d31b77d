package conduct

import (
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

const jsonType = "application/json"

func headerSteps() []definition {
	return []definition{
		step("each POST accepts JSON and an event stream, and each GET an event stream", sentNothing, judgeAccept),
		step("each POST is labelled as JSON", sentNothing, func(t Talk, saw *sightings) {
			for _, e := range withBodies(t) {
				saw.header(traffic.MediaTypeOf(e.Request.Header) == jsonType, e, "Content-Type", jsonType)
			}
		}),
		step("each request after a handshake names the negotiated revision", noHandshake, func(t Talk, saw *sightings) {
			for _, s := range t.sessions() {
				handshake, later := s.handshake()
				for _, e := range later {
					agreed := string(negotiatedBy(handshake))
					saw.header(slices.Equal(e.Request.Header.Values(protocol.HeaderProtocolVersion), []string{agreed}), e, protocol.HeaderProtocolVersion, agreed)
				}
			}
		}),
		step("each request after a handshake has the session id that it issued", "no request followed a handshake that issued a session id", judgeSessionIDs),
		step("each request repeats its revision, its method and its name in headers", "the client sent no request", judgeStandardHeaders),
		step("each call repeats the arguments that are marked x-mcp-header, and no others", "the client called no listed tool that has such a mark", judgeParamHeaders),
		step("an access token travels in the Authorization header, on each request of its session", "the client sent no access token", judgeTokens),
	}
}

// header is expect for a header of a request.
func (s *sightings) header(holds bool, e *traffic.Exchange, name, want string) {
	key, got := flaw.Missing, "none"
	if values := e.Request.Header.Values(name); values != nil {
		key, got = flaw.WrongValue, strconv.Quote(strings.Join(values, ", "))
	}
	s.expect(holds, e, key.Of(strings.ToLower(name)), name+": "+want, got+" on "+e.Name())
}

func judgeAccept(t Talk, saw *sightings) {
	for _, e := range t.Exchanges {
		var listed []string
		for item := range strings.SplitSeq(strings.Join(e.Request.Header.Values("Accept"), ","), ",") {
			mediaType, _, _ := mime.ParseMediaType(item) // what cannot be read lists nothing
			listed = append(listed, mediaType)
		}
		switch e.Request.Method {
		case http.MethodPost:
			saw.header(slices.Contains(listed, jsonType) && slices.Contains(listed, sse.MediaType), e, "Accept", jsonType+", "+sse.MediaType)
		case http.MethodGet:
			saw.header(slices.Contains(listed, sse.MediaType), e, "Accept", sse.MediaType)
		}
	}
}

func judgeSessionIDs(t Talk, saw *sightings) {
	for _, s := range t.sessions() {
		handshake, later := s.handshake()
		for _, e := range later {
			issued, sent := handshake.Exchange.Header.Get(protocol.HeaderSessionID), e.Request.Header.Get(protocol.HeaderSessionID)
			if issued == "" {
				break
			}
			const expected = protocol.HeaderSessionID + " as the server has issued it"
			saw.expect(sent != "", e, flaw.Missing, expected, "none on "+e.Name())
			// An id that the server takes is that of a session from before the recording.
			saw.expect(sent == "" || sent == issued || e.Succeeded(), e, flaw.WrongValue, expected, "another on "+e.Name())
		}
	}
}

func judgeStandardHeaders(t Talk, saw *sightings) {
	for _, c := range t.Calls() {
		if !c.IsRequest() {
			continue
		}
		saw.mirror(c, protocol.HeaderProtocolVersion, cmp.Or(c.Params().Text("_meta", protocol.MetaProtocolVersion), string(t.Revision)))
		saw.mirror(c, protocol.HeaderMethod, c.Method)
		member := map[string]string{protocol.MethodCallTool: "name", protocol.MethodGetPrompt: "name", protocol.MethodReadResource: "uri"}[c.Method]
		if name, found := c.Params().LookupText(member); found {
			saw.mirror(c, protocol.HeaderName, name)
		}
	}
}

func (s *sightings) mirror(c *traffic.Call, name, text string) {
	sent, found := decoded(c, name)
	s.header(found && sent == text, c.Exchange, name, protocol.EncodeHeaderValue(text))
}

// decoded returns the text of a header that has come once, and in a valid encoding.
func decoded(c *traffic.Call, name string) (string, bool) {
	values := c.Exchange.Request.Header.Values(name)
	if len(values) != 1 {
		return "", false
	}
	text, err := protocol.DecodeHeaderValue(values[0])
	return text, err == nil
}

// judgeParamHeaders quotes no argument: reports hold no content.
func judgeParamHeaders(t Talk, saw *sightings) {
	marks := map[string][]protocol.HeaderParam{}
	for _, c := range t.Calls() {
		for _, tool := range c.Response.Result().Objects("tools") {
			marks[tool.Text("name")], _ = protocol.HeaderParams([]byte(tree.Show(tool.Get("inputSchema")))) // a tool with a bad mark has none
		}
		if c.Method != protocol.MethodCallTool {
			continue
		}
		var sent struct {
			Params struct {
				Arguments jsontext.Value `json:"arguments"`
			} `json:"params"`
		}
		_ = protocol.Unmarshal(c.Exchange.Request.Data, &sent) // as text, so that no integer is rounded
		for _, mark := range marks[c.Params().Text("name")] {
			name, subject := protocol.HeaderParamPrefix+mark.Name, fmt.Sprintf("tools/call of %q", c.Params().Text("name"))
			want, present := mark.Value(sent.Params.Arguments)
			got, found := decoded(c, name)
			switch has := c.Exchange.Request.Header.Values(name) != nil; {
			case !present:
				saw.expect(!has, c, flaw.Unexpected.Of(mark.Name).In(subject), "no "+name+" without its argument", "one")
			case !has:
				saw.expect(false, c, flaw.Missing.Of(mark.Name).In(subject), name+" with the argument", "none")
			default:
				saw.expect(found && got == want, c, flaw.WrongValue.Of(mark.Name).In(subject), name+" with the argument, in base64 unless it is plain ASCII", "another value")
			}
		}
	}
}

func judgeTokens(t Talk, saw *sightings) {
	for _, s := range t.sessions() {
		authorized := false
		for _, e := range s {
			if address, err := url.Parse(e.Request.URL); err == nil && address.Query().Has("access_token") {
				saw.expect(false, e, flaw.Misplaced, "the token in the Authorization header", "access_token in the URL of "+e.Name())
			}
			if has := e.Request.Header.Get("Authorization") != ""; has || authorized {
				saw.expect(has, e, flaw.Missing, "Authorization on each request", "none on "+e.Name())
				authorized = authorized || e.Succeeded()
			}
		}
	}
}
