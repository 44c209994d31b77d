package contract

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/redact"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/compat"
)

// What a run takes for a secret depends on its environment: under POSTGRES_PASSWORD=postgres, the tool
// postgres_query is "[redacted]_query". So before two contracts are compared, what differs only by a mask is spelled alike.

func isMasked(text string) bool { return strings.Contains(text, redact.Mask) }

// spellings returns the old spelling of each new name that differs from one only by a mask.
func spellings(before, after []string) map[string]string {
	if !slices.ContainsFunc(before, isMasked) && !slices.ContainsFunc(after, isMasked) {
		return nil
	}
	// The longest come first, since a mask fits more names the less stands beside it.
	unmatched := func(names, others []string) []string {
		others = slices.Sorted(slices.Values(others))
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { _, found := slices.BinarySearch(others, name); return found })
		slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
		return names
	}
	found, added := map[string]string{}, unmatched(after, before)
	for _, name := range unmatched(before, after) {
		if i := slices.IndexFunc(added, func(other string) bool { return compat.Masks(name, other) || compat.Masks(other, name) }); i >= 0 {
			found[added[i]] = name
			added = slices.Delete(added, i, i+1)
		}
	}
	return found
}

func respellKeys[M ~map[string]V, V any](before, after M) M {
	old := spellings(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	if len(old) == 0 {
		return after
	}
	respelled := make(M, len(after))
	for name, value := range after {
		respelled[cmp.Or(old[name], name)] = value
	}
	return respelled
}

func (e *Entry) respelledAs(before *Entry) *Entry {
	respelled := *e
	respelled.Arguments = respellKeys(before.Arguments, e.Arguments)
	respelled.Input, respelled.Output = respellSchema(before.Input, e.Input), respellSchema(before.Output, e.Output)
	return &respelled
}

func respellSchema(before, after jsontext.Value) jsontext.Value {
	if mask := []byte(redact.Mask); after == nil || !bytes.Contains(before, mask) && !bytes.Contains(after, mask) {
		return after
	}
	return jsontext.Value(tree.Show(respell(map[string]any(parse(before)), map[string]any(parse(after)))))
}

func respell(before, after any) any {
	switch after := after.(type) {
	case map[string]any:
		old := tree.AsObject(before)
		members := respellKeys(map[string]any(old), after)
		for name, member := range members {
			members[name] = respell(old[name], member)
		}
		return members
	case []any:
		old, _ := before.([]any)
		spelled := spellings(textsIn(old), textsIn(after))
		for i, item := range after {
			if text, isText := item.(string); isText {
				after[i] = cmp.Or(spelled[text], text)
			} else if i < len(old) {
				after[i] = respell(old[i], item)
			}
		}
		return after
	case string:
		if old, isText := before.(string); isText && isMasked(old+after) && compat.SameWords(old, after) {
			return old
		}
	}
	return after
}

func textsIn(items []any) (texts []string) {
	for _, item := range items {
		if text, isText := item.(string); isText {
			texts = append(texts, text)
		}
	}
	return texts
}
