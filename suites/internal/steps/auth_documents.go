package steps

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// lookup is the outcome of looking for a metadata document.
type lookup struct {
	// body is nil if none was found.
	body    tree.Object
	address string
	// reply brought the document, or is the first that did not.
	reply probe.Reply
	// misses says what each address had instead.
	misses []string
	// obstacle is set if the document may exist where the run could not see it.
	obstacle error
}

// evidence is nil if nothing was sent.
func (l lookup) evidence() traffic.Evidence {
	if l.reply.Exchange == nil {
		return nil
	}
	return l.reply.Exchange
}

// The members that tell a metadata document from the error object with which some sites answer every path.
var (
	resourceMembers = []string{"resource", "authorization_servers"}
	issuerMembers   = []string{"issuer", "authorization_endpoint", "token_endpoint"}
)

// lookUp returns the first JSON object at addresses that has any of the members.
func (w *World) lookUp(addresses, members []string) lookup {
	found, _ := once(w.Exam, fmt.Sprint("documents ", addresses, members), func() (l lookup, _ error) {
		for _, address := range addresses {
			next := w.fetchDocument(address, members)
			if next.body != nil {
				return next, nil
			}
			if l.reply.Exchange == nil {
				l.reply = next.reply
			}
			l.misses, l.obstacle = append(l.misses, next.misses...), cmp.Or(l.obstacle, next.obstacle)
		}
		return l, nil
	})
	return found
}

func (w *World) fetchDocument(address string, members []string) lookup {
	l := lookup{address: address}
	u := webURL(address)
	if u == nil {
		l.misses = []string{fmt.Sprintf("%q is not an absolute URL", address)}
		return l
	}
	if !w.mayFetch(u) {
		l.obstacle = scenario.Skip("the run does not contact %s: it is not https, or is a local address that a remote server named", oauthmeta.Origin(u))
		return l
	}
	u.User = nil
	l.reply = w.Server.Fetch(w.ctx, u, w.Revision)
	own := httpwire.SameOrigin(u, w.endpoint())
	switch reply := l.reply; {
	case (isOutage(reply) || reply.Err != nil) && own:
		l.obstacle = fmt.Errorf("%s could not be read: %s", address, reply)
	case isOutage(reply) || reply.Err != nil:
		l.obstacle = scenario.Skip("%s could not be read from here: %s", address, reply)
	case reply.Status/100 == 3 && w.mayHaveMoved(reply):
		l.obstacle = scenario.Skip("%s redirects to another origin, where the run does not follow", address)
	case own && w.hasGatewayHeaders() && (isUnauthorized(reply) || reply.Status == http.StatusForbidden):
		l.obstacle = scenario.Skip("%s may want the headers given with --header, which go only to the MCP endpoint", address)
	case reply.Status != http.StatusOK:
		l.misses = []string{fmt.Sprintf("HTTP %d at %s", reply.Status, address)}
	default:
		value, _ := tree.Parse([]byte(reply.Body)) // what is not JSON is no object either
		if body := tree.AsObject(value); slices.ContainsFunc(members, func(name string) bool { return body.Has(name) }) {
			l.body = body
		} else {
			l.misses = []string{fmt.Sprintf("no JSON object with %q at %s", members[0], address)}
		}
	}
	return l
}

// mayHaveMoved tells a redirect to a document elsewhere from one to a login page.
func (w *World) mayHaveMoved(reply probe.Reply) (moved bool) {
	w.Server.Log.Inspect(func() {
		to := reply.Exchange.Header.Get("Location")
		moved = strings.Contains(to, "/.well-known/") || strings.HasSuffix(to, ".json")
	})
	return moved
}

func (w *World) hasGatewayHeaders() bool {
	return w.Server.HasBearerToken() && len(w.Server.Header) > 1
}

// mayFetch keeps a server from steering the run to plain http, or from afar to this machine or its link.
func (w *World) mayFetch(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname()) // zero for a name
	switch ip = ip.Unmap(); {
	case httpwire.SameOrigin(u, w.endpoint()):
		return true
	case isLocal(u):
		return w.isLoopback()
	}
	return u.Scheme == "https" && !ip.IsLinkLocalUnicast()
}

func isLocal(u *url.URL) bool { return isLoopbackHost(u.Hostname()) }

// webURL returns nil unless text is an absolute http or https URL.
func webURL(text string) *url.URL {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil
	}
	return u
}

// endpoint is the target's URL, which has been validated.
func (w *World) endpoint() *url.URL {
	u, _ := url.Parse(w.Server.URL)
	return u
}

// checkDocument notes what RFC 9728 and RFC 8414 both forbid: another media type, and a list
// that is not an array of strings.
func checkDocument(t *tally, subject string, found lookup, lists ...string) {
	if mediaType := traffic.MediaTypeOf(found.reply.Header); mediaType != "application/json" {
		t.add(found.evidence(), headerFlaw(found.reply.Header, "Content-Type").In(subject), "Content-Type: application/json", cmp.Or(mediaType, "none"))
	}
	for _, name := range lists {
		items, isArray := found.body.Get(name).([]any)
		if found.body.Get(name) != nil && (!isArray || slices.ContainsFunc(items, func(item any) bool {
			_, isText := item.(string)
			return !isText
		})) {
			t.add(found.evidence(), flaw.WrongType.At("$."+name).In(subject), name+" as an array of strings", found.body.Describe(name))
		}
	}
}
