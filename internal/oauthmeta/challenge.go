package oauthmeta

import (
	"net/http"
	"regexp"
	"strings"
)

// InsufficientScope is the Error of a challenge that asks for a token with more scopes.
const InsufficientScope = "insufficient_scope"

// Challenge is the Bearer challenge of a WWW-Authenticate header (RFC 6750).
type Challenge struct {
	ResourceMetadata string
	Scopes           []string
	Error            string
}

// A comma separates both challenges and their parameters, so an element of the header is a
// scheme, a parameter, or a scheme and its first parameter (RFC 9110, section 11.6.1).
// Some servers leave out commas or the quotes around a URL, which is accepted.
var (
	element    = regexp.MustCompile(`([^\s,="]+)(?:\s*(=)\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?`)
	quotedPair = regexp.MustCompile(`\\(.)`)
)

// BearerChallenge returns the first Bearer challenge in header, and whether there is one.
func BearerChallenge(header http.Header) (challenge Challenge, found bool) {
	for _, match := range element.FindAllStringSubmatch(strings.Join(header.Values("WWW-Authenticate"), ","), -1) {
		name, isScheme := strings.ToLower(match[1]), match[2] == ""
		switch {
		case isScheme && found:
			return challenge, true
		case isScheme:
			found = name == "bearer"
		case found:
			challenge.set(name, quotedPair.ReplaceAllString(match[3], "$1")+match[4])
		}
	}
	return challenge, found
}

func (c *Challenge) set(name, value string) {
	switch name {
	case "resource_metadata":
		c.ResourceMetadata = value
	case "scope":
		c.Scopes = strings.Fields(value)
	case "error":
		c.Error = value
	}
}
