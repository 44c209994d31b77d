package shapes

import (
	"regexp"
	"strings"
)

// traceContext has the keys of _meta whose values follow W3C Trace Context and W3C Baggage.
var traceContext = object(
	tracing("traceparent", "a W3C traceparent", traceparentFault),
	tracing("tracestate", "a W3C tracestate", tracestateFault),
	tracing("baggage", "W3C baggage", baggageFault),
)

func tracing(key, expected string, fault func(string) string) field {
	return may(key, format(TraceContext, expected, fault)).since(july2026).as(TraceContext)
}

const (
	maxTracestateMembers = 32

	token        = "[\\w!#$%&'*+.^`|~-]+"
	baggageValue = `[ \t]*=[ \t]*[^\x00-\x20",;\\\x7F-\x{10FFFF}]*`
)

var (
	traceparent      = regexp.MustCompile(`^([0-9a-f]{2})-([0-9a-f]{32})-([0-9a-f]{16})-[0-9a-f]{2}(-.*)?$`)
	tracestateMember = regexp.MustCompile(`^([a-z0-9][a-z0-9_*/@-]{0,255})=[\x20-\x2B\x2D-\x3C\x3E-\x7E]{1,256}$`)
	baggageMember    = regexp.MustCompile(`^` + token + baggageValue + `(?:[ \t]*;[ \t]*` + token + `(?:` + baggageValue + `)?)*$`)
)

func traceparentFault(text string) string {
	switch parts := traceparent.FindStringSubmatch(text); {
	case parts == nil:
		return "is not version-traceid-parentid-flags in lower-case hex"
	case parts[1] == "ff":
		return "has the forbidden version ff"
	case parts[1] == "00" && parts[4] != "":
		return "goes on after its flags"
	case strings.Trim(parts[2], "0") == "" || strings.Trim(parts[3], "0") == "":
		return "has an id of all zeros"
	}
	return ""
}

func tracestateFault(text string) string {
	seen := map[string]bool{}
	for member := range strings.SplitSeq(text, ",") {
		if member = strings.Trim(member, " \t"); member == "" {
			continue
		}
		parts := tracestateMember.FindStringSubmatch(member)
		switch {
		case parts == nil:
			return "is not a list of key=value, with keys in lower case"
		case seen[parts[1]]:
			return "has a key twice"
		case len(seen) == maxTracestateMembers:
			return "has more than 32 members"
		}
		seen[parts[1]] = true
	}
	return ""
}

func baggageFault(text string) string {
	for member := range strings.SplitSeq(text, ",") {
		if !baggageMember.MatchString(strings.Trim(member, " \t")) {
			return "is not a list of key=value, with percent-encoded values"
		}
	}
	return ""
}
