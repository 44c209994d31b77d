package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/redact"
	"github.com/mcpconform/mcp-conform/internal/variables"
)

// shortValue is the length from which a variable's value is left out of the file, whatever it looks like.
const shortValue = 8

// vault stands a variable in for each secret of a target.
type vault struct {
	// names holds the variable that was chosen for a value.
	names map[string]string
	unset []string
}

// reference returns ${NAME} for a variable that holds the secret already, or else for a new one.
func (v *vault) reference(name, value string) string {
	if v.names[value] == "" {
		v.names[value] = v.choose(name, value)
	}
	return "${" + v.names[value] + "}"
}

func (v *vault) choose(label, value string) string {
	stem := variables.NameFor(cmp.Or(label, "argument"))
	if os.Getenv(stem) == value {
		return stem
	}
	if held := variableWith(value); held != "" {
		return held
	}
	name := stem
	for n := 1; !variables.IsName(name) || os.Getenv(name) != "" || slices.Contains(v.unset, name); n++ {
		name = fmt.Sprintf("MCP_%s_%d", stem, n)
	}
	v.unset = append(v.unset, name)
	return name
}

// variableWith returns the name of a variable that has value as its secret, if there is one.
func variableWith(value string) string {
	for _, pair := range os.Environ() {
		if name, held, _ := strings.Cut(pair, "="); held == value && variables.IsName(name) && redact.Value(name, held).HasSecret() {
			return name
		}
	}
	return ""
}

// hide replaces the secrets of a text with references. The rest passes through plain.
func (v *vault) hide(parts redact.Parts, plain func(string) string) string {
	var text strings.Builder
	for _, part := range parts {
		if part.Secret || len(part.Text) >= shortValue && variableWith(part.Text) != "" {
			text.WriteString(v.reference(part.Name, part.Text))
		} else {
			text.WriteString(plain(part.Text))
		}
	}
	return text.String()
}

// keys returns target as a file in dir should have it.
func (v *vault) keys(target Target, dir string) (keys targetKeys, err error) {
	keys = targetKeys{
		URL: v.hide(redact.URL(target.URL), variables.Escape), Start: v.hide(redact.Shell(target.Start), strings.Clone),
		TokenEnv: target.TokenEnv, OAuth: target.OAuth, Env: map[string]string{}, Headers: map[string]string{},
	}
	keys.OAuth.Issuer = v.hide(redact.URL(target.OAuth.Issuer), variables.Escape)
	for _, word := range redact.Command(target.Command) {
		keys.Command = append(keys.Command, v.hide(word, variables.Escape))
	}
	for _, pair := range target.Env {
		name, value, _ := strings.Cut(pair, "=")
		if len(value) < shortValue && !redact.Value(name, value).HasSecret() {
			keys.Env[name] = variables.Escape(value)
		} else {
			keys.Env[name] = v.reference(name, value)
		}
	}
	for _, name := range sortedKeys(target.Header) {
		keys.Headers[name] = v.hide(redact.HeaderValue(name, strings.Join(target.Header[name], ", ")), variables.Escape)
	}
	if target.CACert != "" {
		if keys.CACert, err = relative(dir, target.CACert); err != nil {
			return keys, err
		}
	}
	if target.URL == "" || target.Start != "" {
		if keys.Dir, err = relative(dir, "."); keys.Dir == "." {
			keys.Dir = ""
		}
	}
	return keys, err
}

func relative(dir, path string) (string, error) {
	from, fromErr := filepath.Abs(dir)
	to, toErr := filepath.Abs(path)
	path, err := filepath.Rel(from, to)
	return variables.Escape(filepath.ToSlash(path)), cmp.Or(fromErr, toErr, err)
}
