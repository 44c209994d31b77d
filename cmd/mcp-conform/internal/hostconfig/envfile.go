package hostconfig

import (
	"fmt"
	"regexp"
	"strings"
)

// assignment is a line of an env file.
type assignment struct {
	name, value string
	flaw        error
}

var (
	lineEnd = regexp.MustCompile(`\r\n?|\n`)
	named   = regexp.MustCompile(`^(?:export\s+)?([^\s#=:]+)\s*[=:](.*)$`)
	quoted  = regexp.MustCompile(`^(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|` + "`([^`]*)`" + `)\s*(?:#.*)?$`)
	// A plain value ends at a # that is not within quotes.
	plain   = regexp.MustCompile(`^(?:"[^"]*"?|'[^']*'?|[^#])*`)
	escapes = strings.NewReplacer(`\n`, "\n", `\r`, "\r")
)

// envFile reads a file as VS Code does: a line at a time, and with $ as plain text. The Go libraries for
// these files expand it. Lines that assign nothing are passed over.
func (x *expansion) envFile(path, written string) (all []assignment) {
	for i, line := range lineEnd.Split(x.read(path, written), -1) {
		parts := named.FindStringSubmatch(strings.TrimSpace(line))
		if parts == nil {
			continue
		}
		v := assignment{name: strings.TrimSpace(parts[1])}
		if inner := quoted.FindStringSubmatch(strings.TrimSpace(parts[2])); inner != nil {
			v.value = escapes.Replace(inner[1]) + inner[2] + inner[3]
		} else if v.value = x.uncommented(parts[2]); opensQuote(v.value) {
			v.flaw = fmt.Errorf("%s:%d: expected NAME=VALUE, with any quote closed on the same line", written, i+1)
		}
		all = append(all, v)
	}
	return all
}

var spacedComment = regexp.MustCompile(`\s#.*`)

// uncommented cuts a value at a # within a word only for the hosts that are known to.
func (x *expansion) uncommented(value string) string {
	if x.entry.host == vsCode || x.entry.host == geminiCLI {
		return strings.TrimSpace(plain.FindString(value))
	}
	return strings.TrimSpace(spacedComment.ReplaceAllString(value, ""))
}

func opensQuote(value string) bool {
	return strings.IndexAny(value, `"'`) == 0 && !strings.Contains(value[1:], value[:1])
}
