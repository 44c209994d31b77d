package auth

import (
	"cmp"
	"errors"
	"fmt"
	"net"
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
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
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
	// unreached is set if the obstacle is another host, from which no usable answer came.
	unreached bool
}

// evidenceOf is nil if nothing was sent.
func evidenceOf(reply probe.Reply) traffic.Evidence {
	if reply.Exchange == nil {
		return nil
	}
	return reply.Exchange
}

// item returns the document, which is absent if none was found.
func (l lookup) item() grammar.Item {
	item := grammar.Item{Path: "$", Reply: l.reply, Evidence: evidenceOf(l.reply)}
	if l.body == nil {
		item.Absent, item.Beside = true, strings.Join(l.misses, "; ")
	} else {
		item.Value = map[string]any(l.body)
	}
	return item
}

// outOfReach is a skip even in a user's scenario, since the server is not to blame.
func outOfReach(format string, args ...any) error {
	return scenario.ExcusedError(fmt.Sprintf(format, args...))
}

func documentPredicates() []grammar.Predicate {
	return []grammar.Predicate{
		grammar.Fixed("is discoverable", "Of OAuth metadata or an authorization server: there is a JSON object where a client looks for it.", grammar.JSON, isDiscoverable()),
		grammar.Fixed("is a URL", "A string with an absolute http or https URL.", grammar.JSON,
			grammar.ValueTest("an absolute URL", flaw.WrongFormat, func(value any) bool {
				text, _ := value.(string)
				return webURL(text) != nil
			})),
	}
}

func isDiscoverable() grammar.Test {
	return grammar.Test{
		OfAbsence: true,
		Holds:     func(item grammar.Item) bool { return !item.Absent },
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			if want {
				return []grammar.Flaw{{Key: flaw.Missing, Expected: "a metadata document", Got: item.Beside}}
			}
			return []grammar.Flaw{{Key: flaw.Unexpected, Expected: "no metadata document", Got: "one"}}
		},
	}
}

// The members that tell a metadata document from the error object with which some sites answer every path.
var (
	resourceMembers = []string{"resource", "authorization_servers"}
	issuerMembers   = []string{"issuer", "authorization_endpoint", "token_endpoint"}
)

// lookUp returns the first JSON object at addresses that has any of the members.
func (q inquiry) lookUp(addresses, members []string) lookup {
	found, _ := q.known.documents.Get(fmt.Sprint(addresses, members), func() (l lookup, _ error) {
		for _, address := range addresses {
			next := q.fetchDocument(address, members)
			if next.body != nil {
				return next, nil
			}
			if l.reply.Exchange == nil {
				l.reply = next.reply
			}
			l.misses, l.obstacle = append(l.misses, next.misses...), cmp.Or(l.obstacle, next.obstacle)
			l.unreached = l.unreached || next.unreached
		}
		return l, nil
	})
	return found
}

func (q inquiry) fetchDocument(address string, members []string) lookup {
	l := lookup{address: address}
	u := webURL(address)
	if u == nil {
		l.misses = []string{fmt.Sprintf("%q is not an absolute URL", address)}
		return l
	}
	if !q.mayFetch(u) {
		l.unreached = true
		l.obstacle = outOfReach("the run does not contact %s: it is not https, or is a local address that a remote server named", oauthmeta.Origin(u))
		return l
	}
	u.User = nil
	l.reply = q.Server.Fetch(q.Ctx, u, q.Revision)
	own := httpwire.SameOrigin(u, q.endpoint())
	switch reply := l.reply; {
	case (isOutage(reply) || reply.Err != nil) && own:
		l.obstacle = fmt.Errorf("%s could not be read: %s", address, reply)
	case isLocal(u) && isRefusedConnection(reply.Err): // no network lies between, so no client gets further
		l.misses = []string{fmt.Sprintf("nothing listens at %s", address)}
	case isOutage(reply) || reply.Err != nil:
		l.unreached = true
		l.obstacle = outOfReach("%s could not be read from here: %s", address, reply)
	case reply.Status/100 == 3 && q.mayHaveMoved(reply):
		l.obstacle = outOfReach("%s redirects to another origin, where the run does not follow", address)
	case own && q.hasGatewayHeaders() && (isUnauthorized(reply) || reply.Status == http.StatusForbidden):
		l.obstacle = outOfReach("%s may want the headers given with --header, which go only to the MCP endpoint", address)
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

func isRefusedConnection(err error) bool {
	failure, isNetwork := errors.AsType[*net.OpError](err)
	return isNetwork && failure.Op == "dial" && !failure.Timeout() && !errors.As(err, new(*net.DNSError))
}

// mayHaveMoved tells a redirect to a document elsewhere from one to a login page.
func (q inquiry) mayHaveMoved(reply probe.Reply) (moved bool) {
	q.Server.Log.Inspect(func() {
		to := reply.Exchange.Header.Get("Location")
		moved = strings.Contains(to, "/.well-known/") || strings.HasSuffix(to, ".json")
	})
	return moved
}

func (q inquiry) hasGatewayHeaders() bool {
	return q.Server.HasBearerToken() && len(q.Server.Header) > 1
}

// mayFetch keeps a server from steering the run to plain http, or from afar to this machine or its link.
func (q inquiry) mayFetch(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname()) // zero for a name
	switch ip = ip.Unmap(); {
	case httpwire.SameOrigin(u, q.endpoint()):
		return true
	case isLocal(u):
		return q.Server.IsLoopback()
	}
	return u.Scheme == "https" && !ip.IsLinkLocalUnicast()
}

func isLocal(u *url.URL) bool { return probe.IsLoopbackHost(u.Hostname()) }

// webURL returns nil unless text is an absolute http or https URL.
func webURL(text string) *url.URL {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil
	}
	return u
}

// endpoint is the target's URL, which has been validated.
func (q inquiry) endpoint() *url.URL {
	u, _ := url.Parse(q.Server.URL)
	return u
}
