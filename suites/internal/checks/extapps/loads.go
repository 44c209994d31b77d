package extapps

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// The lists of a view's CSP.
const (
	connections = "connectDomains"
	resources   = "resourceDomains"
	frames      = "frameDomains"
	bases       = "baseUriDomains"
)

// load is something that a view gets from another origin, or code that it expects beside itself.
type load struct {
	*url.URL
	// list is the one that has to allow it. what names it, such as "a <script>".
	list, what string
}

func (l load) origin() string { return l.Scheme + "://" + l.Host }

func (l load) isRelative() bool { return l.Host == "" }

// addressed holds the attributes with which each tag loads something.
var addressed = map[string][]string{
	"script": {"src"}, "link": {"href"}, "img": {"src", "srcset"}, "source": {"src", "srcset"}, "video": {"src", "poster"}, "audio": {"src"}, "track": {"src"},
	"iframe": {"src"}, "base": {"href"},
}

const quotedAddress = `["'` + "`" + `]((?:(?:https?|wss?):)?//[^"'` + "`" + `\s$]+)`

var (
	loadingRelation = regexp.MustCompile(`(?i)\b(stylesheet|preload|modulepreload)\b`)
	inStyle         = regexp.MustCompile(`(?i)(?:url\(\s*["']?|@import\s+["'])((?:https?:)?//[^"')\s]+)`)
	connecting      = regexp.MustCompile(`\b(?:fetch\(|WebSocket\(|EventSource\(|sendBeacon\(|open\(\s*["'](?:GET|POST|PUT|PATCH|DELETE)["']\s*,)\s*` + quotedAddress)
	importing       = regexp.MustCompile(`\b(?:import\s*\(?|(?:import|export)\b[\w\s{},*$]*\bfrom)\s*` + quotedAddress)
	inImportMap     = regexp.MustCompile(`:\s*` + quotedAddress)
	comment         = regexp.MustCompile(`(?ms)(?:^|[\s;{}])(?:/\*.*?\*/|//[^\n]*)`)
	scriptType      = regexp.MustCompile(`(?i)^(|module|(text|application)/(java|ecma)script)$`)
)

const maxLoads = 100

// loadsOf returns the first of what a document loads.
func loadsOf(document string) (loads []load) {
	base := &url.URL{Scheme: "https"} // a host serves the view over that
	add := func(list, what, address string) {
		parsed, err := base.Parse(strings.TrimSpace(address))
		// A host that ends with a dot is the start of one that a script works out.
		if err != nil || parsed.Host == "" && what != "<script>" && what != "<link>" || strings.HasSuffix(parsed.Host, ".") || defaultPorts[parsed.Scheme] == "" || len(loads) == maxLoads {
			return
		}
		if loads = append(loads, load{parsed, list, what}); list == bases {
			base = parsed
		}
	}
	addAll := func(list, what string, pattern *regexp.Regexp, code string) {
		for _, match := range pattern.FindAllStringSubmatch(comment.ReplaceAllString(code, " "), maxLoads) {
			add(list, what, match[1])
		}
	}
	var tag html.Token
	for tokens := html.NewTokenizer(strings.NewReader(document)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.StartTagToken, token.Type == html.SelfClosingTagToken:
			tag = token
			addAll(resources, "a style", inStyle, attribute(tag, "style"))
			for _, address := range addressesIn(tag) {
				add(cmp.Or(map[string]string{"iframe": frames, "base": bases}[tag.Data], resources), "<"+tag.Data+">", address)
			}
		case token.Type != html.TextToken:
			tag = html.Token{}
		case tag.Data == "style":
			addAll(resources, "a style", inStyle, token.Data)
		case tag.Data == "script" && attribute(tag, "type") == "importmap":
			addAll(resources, "an import", inImportMap, token.Data)
		case tag.Data == "script" && scriptType.MatchString(attribute(tag, "type")):
			addAll(connections, "a request", connecting, token.Data)
			addAll(resources, "an import", importing, token.Data)
		}
	}
	return loads
}

func attribute(tag html.Token, name string) string {
	if i := slices.IndexFunc(tag.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return tag.Attr[i].Val
	}
	return ""
}

func addressesIn(tag html.Token) (addresses []string) {
	if tag.Data == "link" && !loadingRelation.MatchString(attribute(tag, "rel")) {
		return nil
	}
	for _, name := range addressed[tag.Data] {
		value := attribute(tag, name)
		if name != "srcset" && value != "" {
			addresses = append(addresses, value)
			continue
		}
		for candidate := range strings.SplitSeq(value, ", ") {
			if words := strings.Fields(candidate); len(words) > 0 {
				addresses = append(addresses, words[0])
			}
		}
	}
	return addresses
}

var (
	defaultPorts = map[string]string{"http": "80", "https": "443", "ws": "80", "wss": "443"}
	// upgrades holds the schemes that each scheme of a source matches, by CSP Level 3.
	upgrades = map[string][]string{
		"http": {"http", "https"}, "https": {"https"}, "ws": {"ws", "wss", "http", "https"}, "wss": {"wss", "https"}, "": {"https", "wss"},
	}
	hostSource = regexp.MustCompile(`^(?:([a-z][a-z0-9+.-]*)://)?(\[[^\]]*\]|[^/:]+)(?::(\d+|\*))?(/.*)?$`)
)

// isAllowedBy matches one entry of a list as a browser matches a source expression.
func (l load) isAllowedBy(entry any) bool {
	source, _ := entry.(string)
	if scheme, isScheme := strings.CutSuffix(source, ":"); isScheme || source == "*" {
		return source == "*" || slices.Contains(upgrades[scheme], l.Scheme)
	}
	parts := hostSource.FindStringSubmatch(strings.ToLower(source))
	if parts == nil {
		return false
	}
	scheme, host, port, path := parts[1], strings.Trim(parts[2], "[]"), parts[3], parts[4]
	name, ownPort, ownPath := strings.ToLower(l.Hostname()), cmp.Or(l.Port(), defaultPorts[l.Scheme]), strings.ToLower(l.Path)
	suffix, isWildcard := strings.CutPrefix(host, "*")
	return slices.Contains(upgrades[scheme], l.Scheme) &&
		(name == host || isWildcard && strings.HasSuffix(name, suffix)) &&
		(port == "*" || cmp.Or(port, defaultPorts[l.Scheme]) == ownPort) &&
		(path == "" || path == "/" || path == ownPath || strings.HasSuffix(path, "/") && strings.HasPrefix(ownPath, path))
}
