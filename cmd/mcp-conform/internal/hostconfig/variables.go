package hostconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/variables"
)

// reference matches ${NAME} and ${NAME:-DEFAULT}; $NAME, with a backslash before it; and %NAME%.
var reference = regexp.MustCompile(`\$\{[^{}]*\}|\\?\$[A-Za-z_]\w*|%\w+%`)

// text expands the variables in a command, an argument, a path or a URL.
func (x *expansion) text(text string) string { return x.expand(text, false) }

// value expands the value of a variable or a header, for which Gemini CLI has further rules.
func (x *expansion) value(text scalar) string { return x.expand(string(text), true) }

func (x *expansion) expand(text string, isValue bool) string {
	if x.entry.host == zed || x.entry.host == codex {
		return text
	}
	var expanded strings.Builder
	done := 0
	for _, span := range reference.FindAllStringIndex(text, -1) {
		match := text[span[0]:span[1]]
		switch {
		case strings.HasPrefix(match, "${"):
			match = x.braced(match[2 : len(match)-1])
		case match[0] != '%':
			match = x.bare(match, isValue, endsInWord(text[:span[0]]))
		case isValue && x.entry.host == geminiCLI && runtime.GOOS == "windows":
			match = x.braced(strings.Trim(match, "%"))
		}
		expanded.WriteString(text[done:span[0]] + match)
		done = span[1]
	}
	return expanded.String() + text[done:]
}

func endsInWord(text string) bool { return text != "" && variables.IsName("_"+text[len(text)-1:]) }

func (x *expansion) braced(inside string) string {
	name, fallback, hasFallback := strings.Cut(inside, ":-")
	value, err := x.lookup(name)
	if err == nil {
		return value
	}
	if hasFallback {
		return fallback
	}
	// Bridges such as mcp-remote take a reference in their arguments, and expand it from their own env.
	if own := x.entry.Env[name]; own != nil && !strings.Contains(string(*own), "${"+name) {
		return "${" + name + "}"
	}
	x.fail(err)
	return ""
}

// lookup knows the variables of every host, since their names do not clash.
func (x *expansion) lookup(name string) (string, error) {
	switch name {
	case "workspaceFolder":
		return x.entry.workspace, nil
	case "workspaceFolderBasename":
		return filepath.Base(x.entry.workspace), nil
	case "userHome":
		return os.UserHomeDir()
	case "pathSeparator", "/":
		return string(filepath.Separator), nil
	}
	if id, isInput := strings.CutPrefix(name, "input:"); isInput {
		return x.input(id)
	}
	if path, isFile := strings.CutPrefix(name, "file:"); isFile {
		return x.keep(strings.TrimSpace(x.read(x.path(x.untilde(path)), path))), nil
	}
	variable := strings.TrimPrefix(name, "env:")
	if value, set := x.variable(variable); set {
		return x.keep(value), nil
	}
	if !variables.IsName(variable) {
		return "", fmt.Errorf("only its host can resolve ${%s}", name)
	}
	return "", fmt.Errorf("the variable %s is not set", variable)
}

func (x *expansion) input(id string) (string, error) {
	variable := "MCP_INPUT_" + variables.NameFor(id)
	if value, set := os.LookupEnv(variable); set {
		return x.keep(value), nil
	}
	if value := x.file.defaults[id]; value != "" {
		return value, nil
	}
	return "", fmt.Errorf("its host would ask for ${input:%s}; put the answer in the variable %s", id, variable)
}

// variable returns a value from the host's own environment.
func (x *expansion) variable(name string) (string, bool) {
	if value, set := os.LookupEnv(name); set || x.entry.host != geminiCLI {
		return value, set
	}
	return x.geminiDotEnv(name)
}

// usualName is a variable's name that can be quoted. Anything else in its place may be a secret, or a part of one.
var usualName = regexp.MustCompile(`^[A-Z][A-Z_]*(_[A-Z0-9_]*)?$`)
