package oauth

import (
	"errors"
	"fmt"
)

var (
	// ErrUntrusted means that a URL, a metadata document or an authorization response failed
	// a check, so nothing more was sent.
	ErrUntrusted = errors.New("not trusted")
	// ErrClientIDNeeded means that the authorization server takes only clients that are already
	// registered. Register there, and set Options.ClientID.
	ErrClientIDNeeded = errors.New("a registered client id is needed")
)

// RefusalError is an authorization server's refusal of a registration, a login or a token.
type RefusalError struct {
	// Code is the OAuth error code, such as access_denied, or the HTTP status if there was none.
	Code        string
	Description string
}

func (e *RefusalError) Error() string {
	if e.Description == "" {
		return fmt.Sprintf("the authorization server answered %.100q", e.Code)
	}
	return fmt.Sprintf("the authorization server answered %.100q: %.300q", e.Code, e.Description)
}

func untrusted(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrUntrusted, fmt.Sprintf(format, args...))
}
