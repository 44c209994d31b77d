package fakeserver

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

const stateLifetime = 10 * time.Minute

// stateKeeper signs each requestState. The signature also covers the request and its
// credentials, so that a state is of no use for any other.
type stateKeeper struct {
	key      string
	scripted sync.Map // the states that Reply steps spelled out
}

type requestState struct {
	Position position  `json:"position"`
	Expires  time.Time `json:"expires"`
}

func (k *stateKeeper) seal(c server.Call, at position) string {
	body := base64.RawURLEncoding.EncodeToString(wire.Encode(requestState{at, time.Now().Add(stateLifetime)}))
	return body + "." + k.sign(c, body)
}

func (k *stateKeeper) open(c server.Call, sealed string) (position, error) {
	body, signature, _ := strings.Cut(sealed, ".")
	decoded, err := base64.RawURLEncoding.DecodeString(body)
	var state requestState
	if !hmac.Equal([]byte(signature), []byte(k.sign(c, body))) || err != nil || protocol.Unmarshal(decoded, &state) != nil {
		return position{}, server.InvalidParams("The requestState was not issued for this request")
	}
	if time.Now().After(state.Expires) {
		return position{}, server.InvalidParams("The requestState has expired")
	}
	return state.Position, nil
}

func (k *stateKeeper) sign(c server.Call, body string) string {
	var arguments object // decoded, so that their order and spelling do not count
	_ = protocol.Unmarshal(jsonmatch.Lookup(c.Params, "arguments"), &arguments)
	mac := hmac.New(sha256.New, []byte(k.key))
	mac.Write(wire.Encode([]any{body, c.Method, c.Subject(), arguments, c.Header.Get("Authorization")}))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (k *stateKeeper) allow(state jsontext.Value) {
	if state != nil {
		k.scripted.Store(wire.Text(state), true)
	}
}

// restore reads the input responses of a retry, and reports whether it also found where to go on.
func (r *run) restore() (resumed bool, err error) {
	if !r.Revision.Modern() || !r.IsRequest() || !server.TakesInput(r.Method) {
		return false, nil
	}
	var params struct {
		Responses jsontext.Value `json:"inputResponses"`
		State     *string        `json:"requestState"`
	}
	if err := r.Bind(&params); err != nil {
		return false, err
	}
	given := members{}
	if params.Responses != nil && (params.Responses.Kind() != '{' || protocol.Unmarshal(params.Responses, &given) != nil) {
		return false, server.InvalidParams("inputResponses is not an object")
	}
	if params.State != nil {
		if _, scripted := r.script.states.scripted.Load(*params.State); !scripted {
			if r.position, err = r.script.states.open(r.Call, *params.State); err != nil {
				return false, err
			}
			resumed = true
		}
	}
	maps.Copy(given, r.Given)
	r.Given = given
	return resumed, nil
}
