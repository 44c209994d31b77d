package suites

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/transport"
)

// diagnose says why an attempt, now closed, did not reach an MCP server.
// It returns nil if it did reach one that answers badly, which is for the rules to judge.
func (r *run) diagnose(a attempt) *reports.Problem {
	output := r.outputOf(a)
	if failure, ok := errors.AsType[*probe.NoEndpointError](a.reply.Err); ok {
		if failure.Foreign {
			return &reports.Problem{Cause: failure.Reason, Try: "Use the same host name and port in the URL as the server does."}
		}
		if failure.Reason != "" {
			return nil
		}
		a.reply = failure.Reply
	}
	switch {
	case r.server.Transport == features.SSE && a.client != nil && a.reply.Status != http.StatusUnauthorized:
		return nil
	case errors.Is(a.reply.Err, transport.ErrTooLarge):
		return &reports.Problem{Cause: "the server's first reply is too large: " + a.reply.Err.Error(), Try: "Check that this is an MCP server."}
	case len(r.target.Command) > 0 && a.reply.Response == nil && !strings.Contains(output, `"jsonrpc"`):
		return r.diagnoseProcess(a, output)
	case len(r.target.Command) > 0:
		return nil
	case a.reply.Status == 0:
		return r.afterRedirect(a.reply, r.diagnoseNetwork(a.reply.Err))
	}
	return r.diagnoseStatus(a.reply, output)
}

func (r *run) outputOf(a attempt) string {
	var output strings.Builder
	r.server.Log.Inspect(func() {
		if a.reply.Exchange == nil {
			return
		}
		for _, frame := range r.server.Log.Output(a.reply.Exchange.Session) {
			output.Write(frame.Raw[:min(len(frame.Raw), max(0, 64<<10-output.Len()))])
		}
	})
	return strings.TrimSpace(output.String())
}

func (r *run) diagnoseProcess(a attempt, stdout string) *reports.Problem {
	program, err := r.target.Command[0], a.reply.Err
	switch {
	case errors.Is(err, exec.ErrNotFound), a.client == nil && errors.Is(err, fs.ErrNotExist):
		try := "Check its spelling and your PATH."
		if strings.ContainsAny(program, " \t") {
			try += " Give the program and each argument as words of their own after --."
		}
		return &reports.Problem{Cause: fmt.Sprintf("the command %q was not found", program), Try: try}
	case a.client == nil:
		return &reports.Problem{Cause: fmt.Sprintf("%q could not be started: %v", program, err), Try: "Check that it is an executable file."}
	}
	output := strings.TrimSpace(stdout + "\n" + a.client.Stderr())
	if errors.Is(err, probe.ErrTimeout) {
		return &reports.Problem{
			Cause:  fmt.Sprintf("the process did not answer within %s", r.options.StartTimeout),
			Try:    "Check that it serves MCP on stdin and stdout and flushes each message as a line, with no Content-Length before it. If it serves HTTP, give its URL. If it is slow to start, raise --start-timeout.",
			Output: output,
		}
	}
	cause := "the process closed its stdout before it answered"
	if exit, ok := errors.AsType[*transport.ExitError](err); ok {
		cause = fmt.Sprintf("the process ended before it answered (%s)", exit.Status)
	}
	return &reports.Problem{Cause: cause, Try: "Run the command by hand. Pass any variables that it needs with --env.", Output: output}
}

func (r *run) diagnoseNetwork(err error) *reports.Problem {
	problem := func(cause, try string) *reports.Problem { return &reports.Problem{Cause: cause, Try: try} }
	failure, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case errors.As(err, new(*net.DNSError)):
		return problem(fmt.Sprintf("the host name could not be resolved: %v", failure.Err), "Check the URL's spelling.")
	case isNetwork && failure.Op == "dial":
		return problem(fmt.Sprintf("nothing is listening at %v (%v)", failure.Addr, failure.Err), "Start the server, or give its command with --start, and check the URL's host and port.")
	case errors.Is(err, probe.ErrTimeout):
		return problem(fmt.Sprintf("the server did not answer within %s", r.options.Timeout), "Check that the URL is its MCP endpoint. If it is slow, raise --timeout.")
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return problem(fmt.Sprintf("the server's certificate is not trusted: %v", err), "Check the host name. Name a private CA's certificate with --ca-cert.")
	case errors.As(err, new(tls.RecordHeaderError)):
		return problem("the server does not speak TLS", "Use http:// in the URL.")
	}
	return problem(fmt.Sprintf("the server gave no HTTP reply: %v", err), "Check the URL's scheme and port, and the server's log.")
}

// afterRedirect says so if it is not the given URL that could not be reached.
func (r *run) afterRedirect(reply probe.Reply, problem *reports.Problem) *reports.Problem {
	r.server.Log.Inspect(func() {
		if reply.Exchange == nil || !slices.ContainsFunc(r.server.Log.Exchanges(), func(e *traffic.Exchange) bool {
			return e.Status/100 == 3 && e.Request.Mark.Call == reply.Exchange.Request.Mark.Call
		}) {
			return
		}
		to, _, _ := strings.Cut(reply.Exchange.Request.URL, "?")
		problem.Cause = fmt.Sprintf("the URL redirects to %.200q, where %s", to, problem.Cause)
		problem.Try = "Serve the path without a redirect, with and without its last slash. Behind a proxy, the server may be naming its own port or scheme."
	})
	return problem
}

// namesHost matches the refusals of the SDKs that use 400 or 403 for a Host which they do not allow.
var namesHost = regexp.MustCompile(`(?i)\binvalid host\b`)

func (r *run) diagnoseStatus(reply probe.Reply, body string) *reports.Problem {
	problem := func(cause, try string) *reports.Problem {
		return &reports.Problem{Cause: cause, Try: try, Output: r.export.text(body)}
	}
	const findEndpoint = "Check the URL's path: the MCP endpoint is often /mcp."
	status := fmt.Sprintf("HTTP %d %s", reply.Status, http.StatusText(reply.Status))
	switch mediaType := traffic.MediaTypeOf(reply.Header); {
	case reply.Status == http.StatusMisdirectedRequest, reply.Status/100 == 4 && namesHost.MatchString(body):
		return problem("the server's Host allow-list does not have this URL's host ("+status+")",
			"Add the host, with its port, to the hosts that the server allows, or use one of those in the URL. Behind a proxy, that is the Host which the proxy sends.")
	case reply.Status == http.StatusUnauthorized && r.target.header().Get("Authorization") == "":
		return problem("the server wants credentials ("+status+")", "Put a token in an environment variable and name it with --token-env, or use --oauth-login, --oauth-client-id or --header.")
	case reply.Status == http.StatusForbidden && r.target.header().Get("Authorization") == "" && (mediaType == "text/html" || reply.Header.Get("Cf-Mitigated") != ""):
		return problem("a firewall or proxy seems to refuse the request ("+status+")",
			"Exempt the endpoint and /.well-known/ from checks for bots, which no host can pass. If it wants credentials, give them with --token-env or --header.")
	case reply.Status == http.StatusUnauthorized, reply.Status == http.StatusForbidden:
		return problem("the server refused the credentials ("+status+")", "Check that the token is current and meant for this server (--token-env, --header).")
	case reply.Status == http.StatusNotFound, reply.Status == http.StatusMethodNotAllowed:
		return problem("there is no MCP endpoint at this path ("+status+")", findEndpoint)
	case reply.Status == http.StatusTooManyRequests:
		return problem(probe.ErrRateLimited.Error(), "Try again later, with --jobs 1.")
	case errors.Is(reply.Err, httpwire.ErrTooManyRedirects):
		return problem("the server redirects without end", findEndpoint)
	case errors.Is(reply.Err, httpwire.ErrInsecureRedirect):
		return problem(reply.Err.Error(), "Give the https URL that needs no redirect, often with or without the last slash. Behind a proxy, make the server honour X-Forwarded-Proto.")
	case reply.Response == nil && reply.Status/100 == 2 && !slices.Contains([]string{"", "identity"}, reply.Header.Get("Content-Encoding")):
		return &reports.Problem{
			Cause: fmt.Sprintf("the reply has the Content-Encoding %.20q, which the request did not offer", reply.Header.Get("Content-Encoding")),
			Try:   "Compress only as Accept-Encoding allows, in the server and in any proxy before it.",
		}
	case r.opensOldStream(reply):
		return problem(`the server answers a POST with the "endpoint" event of HTTP+SSE, and no response`,
			"Open that stream only for GET, and answer a POST to its URL with 405: hosts try POST first, and fall back only after a refusal.")
	case reply.Response != nil, reply.Status/100 == 2 && strings.Contains(body, "jsonrpc"):
		return nil
	case mediaType == "text/html" && reply.Status < http.StatusInternalServerError:
		return problem("the URL serves an HTML page, not MCP ("+status+")", findEndpoint)
	case errors.Is(reply.Err, probe.ErrTimeout):
		return problem(fmt.Sprintf("the server sent %s, but no message within %s", status, r.options.Timeout), "If it is slow, raise --timeout.")
	}
	return problem("the server answered the first request with "+status+" and no MCP message", findEndpoint+" Its log may say more.")
}

// diagnoseStop says why a run ended before its last scenario.
func diagnoseStop(cause error, options Options) *reports.Problem {
	switch {
	case errors.Is(cause, probe.ErrStalled):
		return &reports.Problem{
			Cause: fmt.Sprintf("%v for %s, so the run was stopped", cause, options.Timeout),
			Try:   "Look for a hang in the server's log. If it is only slow, raise --timeout or lower --jobs.",
		}
	case errors.Is(cause, probe.ErrNoProgress):
		problem := &reports.Problem{Cause: cause.Error() + ", so the run was stopped", Try: "Look for a hang in the server's log. If it is only slow, raise --timeout."}
		if errors.Is(cause, probe.ErrRateLimited) {
			problem.Try = "Raise the server's rate limit for this client, or try again later with --jobs 1."
		}
		return problem
	case errors.Is(cause, errOutOfTime):
		return &reports.Problem{Cause: fmt.Sprintf("%v (%s), so it was stopped", cause, options.MaxTime), Try: "Raise --max-time, or select fewer rules."}
	case errors.Is(cause, probe.ErrExpired):
		return &reports.Problem{
			Cause: cause.Error() + ", so the run was stopped",
			Try:   "The token has most likely expired. Use one that lasts longer, or let the run get its own with --oauth-client-id or --oauth-login.",
		}
	case errors.Is(cause, traffic.ErrFlood):
		return &reports.Problem{
			Cause: fmt.Sprintf("%v (%d MiB once parsed), so the run was stopped", cause, options.MaxTrafficMiB),
			Try:   "Look for a stream or a list that never ends. If the server is only large, raise --max-traffic or lower --jobs.",
		}
	case errors.Is(cause, traffic.ErrTooDeep):
		return &reports.Problem{Cause: cause.Error(), Try: "Look for a cycle in what the server serializes. Few clients can read such a message."}
	case errors.Is(cause, probe.ErrGone):
		return &reports.Problem{Cause: probe.ErrGone.Error(), Try: "Look for a crash in the server's log."}
	case errors.Is(cause, probe.ErrCrashing):
		problem := &reports.Problem{Cause: cause.Error(), Try: "Look for a crash in the server's log."}
		if exit, ok := errors.AsType[*transport.ExitError](cause); ok {
			problem.Cause, problem.Output = fmt.Sprintf("%v (%s)", probe.ErrCrashing, exit.Status), exit.Stderr
		}
		return problem
	}
	return &reports.Problem{Cause: "the run was interrupted"}
}

// investigate looks for the requests that have ended processes. If stop is a server's end or hang, it returns what to add to that.
func investigate(ctx context.Context, pool *conns.Pool, stop error) (suspicion string) {
	name := func(call *traffic.Call) string {
		return strings.TrimSpace(call.Method + " " + inventory.SubjectOf(call))
	}
	switch pool.BlameDeaths(ctx); {
	case errors.Is(stop, probe.ErrGone):
		if culprit := pool.BlameOutage(ctx); culprit.Confirmed {
			return fmt.Sprintf("; %s ends its process, also when sent alone %s", name(culprit.Call), culprit.Ending)
		} else if culprit.Call != nil {
			return strings.TrimSpace(fmt.Sprintf("; %s has most likely ended its process %s", name(culprit.Call), culprit.Ending))
		}
	case errors.Is(stop, probe.ErrStalled):
		if last := pool.LastAnswered(); last != nil {
			return "; the last call that it answered was " + name(last)
		}
	}
	return ""
}

func (r *run) opensOldStream(reply probe.Reply) (opens bool) {
	r.server.Log.Inspect(func() {
		opens = reply.Response == nil && reply.Exchange != nil &&
			slices.ContainsFunc(reply.Exchange.Frames, func(f *traffic.Frame) bool { return f.Event != nil && f.Event.Type == "endpoint" })
	})
	return opens
}
