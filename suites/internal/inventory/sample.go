package inventory

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
)

// MaxSample is how many of a server's tools, resources or prompts a step tries.
const MaxSample = 64

// byRank returns items in the order of a hash of their names. Which come first then depends neither
// on the order of the list nor on its length, and a new name pushes out one other at most.
func byRank[T any](items []T, name func(T) string) []T {
	ranks := make(map[string]string, len(items))
	for _, item := range items {
		ranks[name(item)] = flaw.Digest(name(item)) + name(item)
	}
	return slices.SortedStableFunc(slices.Values(items), func(a, b T) int { return cmp.Compare(ranks[name(a)], ranks[name(b)]) })
}

func sampleRemark(of int, plural string) string {
	return fmt.Sprintf("tried a sample of %d of the %d %s", MaxSample, of, plural)
}

// Sample returns some of the entries, and in any case those that the user has named. The remark is empty if they are all.
func (inv *Inventory) Sample(entries []Entry, plural string) (picked []Entry, remark string) {
	if len(entries) <= MaxSample {
		return entries, ""
	}
	ranked := byRank(entries, func(e Entry) string { return e.ID })
	picked = slices.Clone(ranked[:MaxSample])
	for _, e := range ranked[MaxSample:] {
		if inv.Hints.names(e) {
			picked = append(picked, e)
		}
	}
	return picked, sampleRemark(len(entries), plural)
}

// SampleRequests is Sample for a step that has several requests about one subject.
func SampleRequests(requests []conns.Request, plural string) (picked []conns.Request, remark string) {
	if len(requests) <= MaxSample {
		return requests, ""
	}
	picked = slices.SortedStableFunc(slices.Values(requests), func(a, b conns.Request) int { return cmp.Compare(a.Detail, b.Detail) })
	return byRank(picked, func(request conns.Request) string { return request.Subject })[:MaxSample], sampleRemark(len(requests), plural)
}
