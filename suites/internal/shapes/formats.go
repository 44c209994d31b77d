package shapes

import (
	"encoding/base64"
	"mime"
	"net/netip"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpconform/mcp-conform/internal/flaw"
)

var (
	base64Text  = format(Base64, "base64", base64Fault)
	uri         = format(URI, "a URI (RFC 3986)", uriFault)
	uriTemplate = format(URITemplate, "a URI template (RFC 6570)", templateFault)
	mediaType   = format(MIMEType, "a media type (type/subtype)", mediaTypeFault)
	timestamp   = format(Timestamp, "an ISO 8601 timestamp", timestampFault)
	dateTime    = format(Timestamp, "a timestamp such as 2025-01-12T15:00:58Z", dateTimeFault)
)

// format is a string with a syntax. For a string that breaks it, fault returns
// a clause that says how, such as "has no scheme".
func format(kind Kind, expected string, fault func(string) string) shape {
	return typed("a string", form{words: "a string: " + expected}, func(w *walker, text string) {
		if clause := fault(text); clause != "" {
			w.report(kind, flaw.WrongFormat, expected, "is "+describe(text)+", which "+clause)
		}
	})
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// strayCharacter names the first character of text that is not allowed, if there is one.
func strayCharacter(text string, allowed func(rune) bool) string {
	for _, r := range text {
		switch {
		case allowed(r):
		case r == ' ':
			return "contains a space"
		default:
			return "contains " + describe(string(r))
		}
	}
	return ""
}

func base64Fault(text string) string {
	encoding := base64.RawStdEncoding // both encodings skip line breaks
	if strings.Contains(text, "=") {
		encoding = base64.StdEncoding
	}
	if _, err := encoding.DecodeString(text); err == nil {
		return ""
	}
	if strings.HasPrefix(text, "data:") {
		return "is a data: URL, not bare base64"
	}
	stray := strayCharacter(text, func(r rune) bool { return isAlphanumeric(r) || strings.ContainsRune("+/=\r\n", r) })
	if stray != "" {
		return stray
	}
	return "has the wrong length or padding"
}

var (
	uriScheme    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:`)
	uriAuthority = regexp.MustCompile(`^(?:[^@\[\]]*@)?(?:\[([^\[\]]+)\]|[^@:\[\]]*)(?::\d*)?$`)
	futureIP     = regexp.MustCompile(`^[vV][0-9A-Fa-f]+\..`)
	badEscape    = regexp.MustCompile(`%(?:[0-9A-Fa-f]?(?:[^0-9A-Fa-f]|$))`)
)

// uriFault follows RFC 3986, because net/url does not: that takes spaces in
// a path, and refuses escapes in a host, where resource URIs often have a name.
func uriFault(text string) string {
	scheme := uriScheme.FindString(text)
	if scheme == "" {
		return "has no scheme"
	}
	rest := text[len(scheme):]
	stray := strayCharacter(rest, func(r rune) bool {
		return isAlphanumeric(r) || strings.ContainsRune("-._~:/?#[]@!$&'()*+,;=%", r) ||
			r >= utf8.RuneSelf && !unicode.IsControl(r)
	})
	if stray != "" {
		return stray
	}
	if badEscape.MatchString(rest) {
		return `contains a "%" without two hex digits`
	}
	if after, ok := strings.CutPrefix(rest, "//"); ok {
		end := strings.IndexAny(after+"/", "/?#")
		if !validAuthority(after[:end]) {
			return "has a malformed host or port"
		}
		rest = after[end:]
	}
	if strings.Count(rest, "#") > 1 {
		return `contains a second "#"`
	}
	if strings.ContainsAny(rest, "[]") {
		return "contains a square bracket outside its host"
	}
	return ""
}

func validAuthority(authority string) bool {
	match := uriAuthority.FindStringSubmatch(authority)
	if match == nil {
		return false
	}
	literal := match[1]
	if literal == "" || futureIP.MatchString(literal) {
		return true
	}
	address, err := netip.ParseAddr(literal)
	return err == nil && address.Is6()
}

func templateFault(text string) string {
	_, err := uritemplate.New(text)
	if err == nil {
		return ""
	}
	// After its reason the library repeats the template, unquoted and at any length.
	reason, _, _ := strings.Cut(err.Error(), ": ")
	return "does not parse: " + strings.TrimSuffix(reason, " (hint")
}

// mediaTypeFault ignores parameters: browsers themselves write "codecs=vp8,opus" without quotes.
func mediaTypeFault(text string) string {
	essence, _, _ := strings.Cut(text, ";")
	if _, _, err := mime.ParseMediaType(essence); err != nil || !strings.Contains(essence, "/") {
		return "is not a media type"
	}
	return ""
}

// iso8601 takes calendar, week and ordinal dates, basic or extended, at any precision.
// It captures a calendar date. RFC 3339 adds the lower case and the space.
var iso8601 = func() *regexp.Regexp {
	const (
		calendar = `(\d{4}-\d\d-\d\d|\d{8})`
		week     = `\d{4}-?W(?:0[1-9]|[1-4]\d|5[0-3])`
		ordinal  = `\d{4}-?(?:00[1-9]|0[1-9]\d|[12]\d\d|3[0-5]\d|36[0-6])`
		month    = `\d{4}(?:-(?:0[1-9]|1[0-2]))?`
		clock    = `(?:[01]\d|2[0-4])(?::?[0-5]\d(?::?(?:[0-5]\d|60))?)?(?:[.,]\d+)?`
		zone     = `(?:Z|[-+−](?:[01]\d|2[0-3])(?::?[0-5]\d)?)`
		day      = `(?:` + calendar + `|` + week + `-?[1-7]|` + ordinal + `)`
	)
	return regexp.MustCompile(`(?i)^(?:` + day + `(?:[T ]` + clock + zone + `?)?|` + week + `|` + month + `)$`)
}()

func timestampFault(text string) string {
	match := iso8601.FindStringSubmatch(text)
	if match == nil {
		return "is not ISO 8601"
	}
	if date := strings.ReplaceAll(match[1], "-", ""); date != "" {
		if _, err := time.Parse("20060102", date); err != nil {
			return "names a day that does not exist"
		}
	}
	return ""
}

// rfc3339 is without the leap second and the lower case. It captures the zone.
var rfc3339 = regexp.MustCompile(`^\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(Z|[-+]\d\d:\d\d)?$`)

// dateTimeFault takes only the form of ISO 8601 that the TypeScript SDK does.
func dateTimeFault(text string) string {
	if fault := timestampFault(text); fault != "" {
		return fault
	}
	switch match := rfc3339.FindStringSubmatch(text); {
	case match == nil:
		return "is another form of ISO 8601"
	case match[1] == "":
		return "has no time zone"
	}
	return ""
}
