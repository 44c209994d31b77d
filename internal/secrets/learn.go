package secrets

import (
	"bytes"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

const (
	// maxLearned bounds the work on a server that issues a new cookie with every reply.
	maxLearned = 1000
	// maxOAuthBytes is far above any message of OAuth, and spares large results a second reading.
	maxOAuthBytes = 64 << 10
	// shortestCookie keeps a preference, such as consent=required, from blanking out a word.
	shortestCookie = 16
)

var oauthFields = []string{
	"access_token", "refresh_token", "id_token", "subject_token", "registration_access_token", "token",
	"client_secret", "client_assertion", "assertion", "code", "code_verifier", "password",
}

// Learn adds the credentials that an entry of an HTTP exchange carries, so that they are
// removed from it and from whatever echoes them later.
func (s *Set) Learn(entry transcript.Entry) {
	if entry.Stream == 0 {
		return
	}
	for name, values := range entry.Header {
		for _, value := range values {
			s.learnHeader(http.CanonicalHeaderKey(name), value)
		}
	}
	s.learnURL(entry.URL)
	if len(entry.Data) <= maxOAuthBytes {
		s.learnBody(bytes.TrimSpace(entry.Data))
	}
}

func (s *Set) learnHeader(name, value string) {
	switch {
	case name == "Location":
		s.learnURL(value)
	case name == "Cookie":
		cookies, _ := http.ParseCookie(value) // the header is redacted by name in any case
		s.learnCookies(cookies...)
	case name == "Set-Cookie":
		if cookie, err := http.ParseSetCookie(value); err == nil {
			s.learnCookies(cookie)
		}
	case name == "Idempotency-Key", strings.HasPrefix(name, "Access-Control-"):
	case strings.HasSuffix(name, "Authorization"), strings.HasSuffix(name, "-Assertion"), name == "Dpop", secretName.MatchString(name):
		if !slices.Contains(s.headers, name) {
			s.headers, s.redactor = append(s.headers, name), nil
		}
		s.learn(credentialsIn(value)...)
	}
}

func (s *Set) learnCookies(cookies ...*http.Cookie) {
	for _, cookie := range cookies {
		if len(cookie.Value) >= shortestCookie || secretName.MatchString(cookie.Name) {
			s.learn(cookie.Value)
		}
	}
}

func (s *Set) learnURL(text string) {
	if address, err := url.Parse(text); err == nil {
		s.learnForm(address.RawQuery+"&"+address.EscapedFragment(), secretName.MatchString)
	}
}

// learnForm keeps each value as it is spelled too, since encoders differ in what they escape.
func (s *Set) learnForm(form string, isSecret func(name string) bool) {
	for pair := range strings.SplitSeq(form, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if isOAuthField(name) || isSecret(name) && !strings.HasSuffix(name, "_type") {
			plain, _ := url.QueryUnescape(value) // empty if it is malformed
			s.learn(value, plain)
		}
	}
}

func isOAuthField(name string) bool { return slices.Contains(oauthFields, name) }

// learnBody looks at the top level only, where no MCP message has any of these names.
func (s *Set) learnBody(body []byte) {
	var members map[string]jsontext.Value
	if protocol.Unmarshal(body, &members) == nil {
		for _, name := range oauthFields {
			if quoted := members[name]; quoted.Kind() == '"' {
				plain, _ := jsontext.AppendUnquote(nil, quoted) // it has been parsed once
				s.learn(string(quoted[1:len(quoted)-1]), string(plain))
			}
		}
	} else if event, _ := sse.Parse(body); event.Type == "endpoint" {
		s.learnURL(string(event.Data))
	} else if !bytes.ContainsAny(body, "\" \n") {
		s.learnForm(string(body), isOAuthField)
	}
}

func (s *Set) learn(values ...string) {
	for _, value := range values {
		if value != "" && !slices.Contains(s.learned, value) {
			s.learned = append(s.learned[max(0, len(s.learned)+1-maxLearned):], value)
			s.redactor = nil
		}
	}
}
