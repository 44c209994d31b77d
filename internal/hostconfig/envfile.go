package hostconfig

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/textfile"
)

// assignment has a name, and a value in double, single or no quotes.
var assignment = regexp.MustCompile(`^(?:export\s+)?([\w.-]+)\s*=\s*?(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^"'\s].*?)??)(?:\s+#.*)?$`)

var escapes = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\"`, `"`)

// readEnvFile returns the NAME=VALUE pairs of a file that has one on each line. A $ in a value is plain text.
func readEnvFile(path string) (pairs []string, err error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(string(text), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		parts := assignment.FindStringSubmatch(line)
		if parts == nil {
			return nil, fmt.Errorf("%s:%d: expected NAME=VALUE, with any quote closed on the same line", path, i+1)
		}
		pairs = append(pairs, parts[1]+"="+escapes.Replace(parts[2])+parts[3]+parts[4])
	}
	return pairs, nil
}
