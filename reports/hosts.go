package reports

import (
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
)

// hostOutlook is what a run has shown about one host.
type hostOutlook struct {
	Host features.Host
	// Rules are the broken ones that are known to break the host.
	Rules []string
	// FromSDK is set if all of those come from the SDK.
	FromSDK bool
}

// outlooks are those of all hosts.
type outlooks struct {
	Hosts []hostOutlook
	// Caveat qualifies "no known problem".
	Caveat string
}

// outlooksOf has no hosts unless a rule about one was judged, since the lack of a problem then says nothing.
func outlooksOf(target Target) (o outlooks) {
	some, all := hostRulesJudged(target)
	if !some && !slices.ContainsFunc(target.Results, func(r Result) bool { return r.Hosts != nil }) {
		return o
	}
	for _, host := range features.Hosts() {
		breaking := slices.DeleteFunc(slices.Clone(target.Results), func(r Result) bool { return !slices.Contains(r.Hosts, host) })
		o.Hosts = append(o.Hosts, hostOutlook{host, ruleIDs(breaking), !slices.ContainsFunc(breaking, func(r Result) bool { return r.Cause != CauseSDK })})
	}
	if slices.ContainsFunc(target.Results, func(r Result) bool { return r.Verdict == Fail && r.Cause != CauseSDK }) {
		o.Caveat = ", but see the failures"
	} else if !all {
		o.Caveat = ", as far as judged"
	}
	return o
}

// hostRulesJudged looks at the rules that name a host, and apply to the target.
func hostRulesJudged(target Target) (some, all bool) {
	verdicts := map[string][]Verdict{}
	for _, result := range target.Results {
		verdicts[result.Rule] = append(verdicts[result.Rule], result.Verdict)
	}
	all = target.Problem == nil
	for _, rule := range features.Server() {
		applies := slices.Contains(rule.Transports, target.Transport) && slices.ContainsFunc(target.Revisions, func(r protocol.Revision) bool { return slices.Contains(rule.Revisions, r) })
		if got := verdicts[rule.ID]; rule.Breaks != nil && applies {
			some = some || slices.ContainsFunc(got, func(v Verdict) bool { return v == Pass || v.Broken() })
			all = all && got != nil && !slices.Contains(got, Error)
		}
	}
	return some, all
}

func (o outlooks) names(withProblems bool) (names []features.Host) {
	for _, h := range o.Hosts {
		if (h.Rules != nil) == withProblems {
			names = append(names, h.Host)
		}
	}
	return names
}

// sourcesOf returns where it is reported that a built-in rule breaks its hosts.
func sourcesOf(result Result) []features.Breakage {
	for _, rule := range features.Server() {
		if rule.ID == result.Rule && result.Hosts != nil {
			return rule.Breaks
		}
	}
	return nil
}
