// Package symptom reads a failed reply for what it says of the server's own code. SDKs catch what a
// handler throws, and most send it in the same form as a deliberate refusal, so only the words tell.
package symptom

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// maxText is how much of a message is read.
const maxText = 4 << 10

// Text returns what an error or a tool's result says.
func Text(response *traffic.Message) string {
	if response == nil {
		return ""
	}
	texts := []string{response.Body.Text("error", "message"), response.Body.Text("error", "data"), response.Body.Text("error", "data", "stack")}
	for _, block := range response.Result().Objects("content") {
		texts = append(texts, ends(block.Text("text")))
	}
	return ends(strings.TrimSpace(strings.Join(texts, "\n")))
}

// ends leaves out the middle of a long text. The cause may stand behind a long argument, or behind a stack trace.
func ends(text string) string {
	if len(text) <= maxText {
		return text
	}
	return plaintext.Start(text, maxText/2) + strings.ToValidUTF8(text[len(text)-maxText/2:], "")
}

// Gist is equal for two responses that say the same, apart from their digits and the arguments that they repeat.
func Gist(response *traffic.Message) string {
	if response == nil {
		return ""
	}
	said := response.Body.Get("result")
	if response.IsError() {
		said = response.Body.Get("error", "message")
	}
	gist := " " + strings.Join(wordsIn(plaintext.Start(tree.Show(said), maxText)), "  ") + " "
	if response.Answers != nil {
		params := response.Answers.Params()
		repeated := wordsIn(params.Text("uri"))
		for _, value := range params.Object("arguments") {
			repeated = append(repeated, strings.Join(wordsIn(plaintext.Start(tree.Show(value), maxText)), "  "))
		}
		slices.SortFunc(repeated, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
		for _, words := range repeated {
			gist = strings.ReplaceAll(gist, " "+words+" ", "  ")
		}
	}
	return flaw.Digest(strings.Fields(gist)...)
}

func wordsIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

var validation = regexp.MustCompile(`(?i)valid|required|missing|expected|\bmust\b|\btype\b|argument|param|schema|pars|deserial|unmarshal|\bbind|provide`)

// SameRefusal reports whether invalid arguments were refused as valid ones were, such as for an id that was not found.
func SameRefusal(valid, invalid probe.Reply) bool {
	if valid.IsSuccess() || invalid.IsSuccess() || valid.Status != invalid.Status || !probe.SameErrorCode(valid, invalid) {
		return false
	}
	return Gist(valid.Response) == Gist(invalid.Response) || !validation.MatchString(Text(invalid.Response))
}

// Excerpt returns the part of a failure that shows what it is, on one line.
func Excerpt(reply probe.Reply) string {
	const most = 240
	if text := Text(reply.Response); text != "" {
		return plaintext.Clip(strings.Join(strings.Fields(text), " "), most)
	}
	return reply.String()
}

// Class is a kind of failure inside a server. It is a part of a finding's code.
type Class string

// The classes.
const (
	// Exception is a mistake in the code, such as a null that is used.
	Exception Class = "exception"
	// Unparsed is an exception of a parser that was given the input as it came.
	Unparsed Class = "unparsed"
	// SQLSyntax is one of a database, which is a fair answer where the input is itself SQL.
	SQLSyntax  Class = "sql"
	StackTrace Class = "stack-trace"
	// Unexplained is error -32603 or HTTP 5xx, with no more to go by.
	Unexplained Class = "internal"
)

// Internal returns the class of a reply that shows a failure inside the server, and "" for any other.
func Internal(reply probe.Reply) Class {
	text := Text(reply.Response)
	if reply.Result() != nil && !reply.IsToolError() {
		// A result may well be about an exception. One that is nothing else has been caught and passed on.
		if !caught.MatchString(text) || !mistake.MatchString(text) {
			return ""
		}
		return Exception
	}
	bare := wrappers.ReplaceAllString(text, "")
	switch {
	case stackTrace.MatchString(text):
		return StackTrace
	case mistake.MatchString(text), bareMistake.MatchString(bare), wrappers.MatchString(text) && missingKey.MatchString(bare):
		return Exception
	case reply.IsError() && missingKey.MatchString(bare):
		return Exception
	case parserError.MatchString(bare) && !refusesArguments.MatchString(bare):
		return Unparsed
	case sqlSyntax.MatchString(text):
		return SQLSyntax
	case masked.MatchString(text):
		return Unexplained
	case IsPolite(bare):
		return ""
	case reply.Response.IsErrorWith(protocol.CodeInternalError), reply.Status >= http.StatusInternalServerError, uncaught.MatchString(text):
		return Unexplained
	}
	return ""
}

var (
	refusal = regexp.MustCompile(`(?i)not found|not exist|n't exist|\bno (such|\w+( \w+)? (with|named|called|matches|matching|found|for|at|in))\b|\bunknown (?:[^e]|e[^r])|\binvalid|not (a )?valid|` +
		`\bmust\b|required|missing|expected|unsupported|not support|not allowed|denied|already|too (long|short|large|many|big|small)|empty|cannot|can't|could not find|ENOENT|\bno \w+ ["']`)
	outage = regexp.MustCompile(`(?i)ECONN[A-Z]+|ENOTFOUND|ETIMEDOUT|EAI_AGAIN|E(HOST|NET)UNREACH|fetch failed|getaddrinfo|no such host|name or service not known|name resolution|` +
		`connection (was )?(refused|reset|error|failed|closed|terminated|attempts failed)|(cannot|can't|could not|couldn't|unable to|failed to) (connect|reach|open (the )?database)|not connected|` +
		`timed out|deadline exceeded|socket hang up|unavailable|unreachable|\bis down\b|offline|bad gateway|internal (server )?error|\b(status|code|HTTP)\W{0,3}5\d\d\b`)
)

// IsPolite holds for the words with which a server refuses a value.
func IsPolite(text string) bool { return refusal.MatchString(text) && !IsOutage(text) }

var client = regexp.MustCompile(`(?i)client capabilit|\b(client|host)\b.*\b(elicitation|sampling|roots)\b|\b(elicitation|sampling|roots)\b.*\b(not supported|unsupported|capability)\b`)

// NeedsClient holds for the words with which a server asks for a client that can do more.
func NeedsClient(text string) bool { return client.MatchString(text) }

var haste = regexp.MustCompile(`(?i)too (fast|soon|early|often|frequent|many)|rate.?limit|slow down|throttl`)

// IsRateLimit holds for the words with which a server puts a request off.
func IsRateLimit(text string) bool { return haste.MatchString(text) }

// IsOutage holds for the words with which a server says that something behind it has failed.
func IsOutage(text string) bool { return outage.MatchString(text) }
