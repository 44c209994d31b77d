package shapes

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
)

var (
	// meta is for what a message holds. The others are for the message itself, which always had one.
	meta        = may("_meta", named("Metadata", metaKeys)).since(june2025)
	requestMeta = may("_meta", named("Request metadata", all(metaKeys, object(may(protocol.MetaProgressToken, identifier).until(november2025)))))
	noticeMeta  = may("_meta", named("Notification metadata", all(metaKeys, object(may(protocol.MetaSubscriptionID, identifier).since(july2026)))))
	resultMeta  = may("_meta", named("Result metadata", all(metaKeys, object(may(protocol.MetaServerInfo, implementation).since(july2026)))))

	metaKeys   = all(keys("a name such as trace-id or com.example/trace-id", keyFault), traceContext)
	extensions = may("extensions", all(keys("an id such as com.example/my-extension", extensionFault), mapOf(anyObject))).since(july2026)
)

// keys is an object whose member names follow the naming rules, in the revisions that have them.
func keys(expected string, fault func(string) string) shape {
	list := func(d describer) {
		if d.rev >= june2025 {
			d.member(may("*", shape{expected: "its key is " + expected}))
		}
	}
	return typed("an object", form{members: list}, func(w *walker, members map[string]any) {
		if w.rev < june2025 {
			return
		}
		for _, key := range slices.Sorted(maps.Keys(members)) {
			if clause := fault(key); clause != "" {
				found := flaw.WrongFormat.Of(flaw.Digest(key)).At(".*")
				if w.inDefinition() {
					found = flaw.WrongFormat.At(step{member: key, index: -1}.String())
				}
				w.report(MetaKey, found, expected, "has the key "+quote(key, maxNameLength)+", "+clause)
			}
		}
	})
}

const label = `[A-Za-z](?:[A-Za-z0-9-]*[A-Za-z0-9])?`

var (
	keyPrefix = regexp.MustCompile(`^` + label + `(?:\.` + label + `)*$`)
	keyName   = regexp.MustCompile(`^(?:[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)?$`)
)

func keyFault(key string) string {
	name := key
	if prefix, rest, found := strings.Cut(key, "/"); found {
		if !keyPrefix.MatchString(prefix) {
			return "whose prefix is not a series of labels joined by dots"
		}
		name = rest
	}
	if keyName.MatchString(name) {
		return ""
	}
	if stray := strayCharacter(name, func(r rune) bool { return isAlphanumeric(r) || strings.ContainsRune("-_.", r) }); stray != "" {
		return "whose name " + stray
	}
	return "whose name does not begin and end with a letter or digit"
}

func extensionFault(id string) string {
	if !strings.Contains(id, "/") {
		return "which has no prefix"
	}
	return keyFault(id)
}
