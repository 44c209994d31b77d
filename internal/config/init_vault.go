package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/secrets"
	"github.com/mcpconform/mcp-conform/internal/variables"
)

// shortValue is the length below which a value, such as a port, is written out unless its name looks secret.
const shortValue = 8

// vault stands a variable in for each secret of a target.
type vault struct {
	secrets []secrets.Secret
	// names holds the variable that was chosen for a value.
	names map[string]string
	unset []string
}

func newVault(target Target) *vault {
	v := &vault{names: map[string]string{}, secrets: slices.Concat(
		secrets.InURL(target.URL), secrets.InCommand(target.Command), secrets.InShell(target.Start), secrets.InPairs(target.Env))}
	for _, secret := range secrets.InPairs(os.Environ()) {
		if len(secret.Value) >= shortValue {
			v.secrets = append(v.secrets, secret)
		}
	}
	// The longest goes first, in case one secret holds another.
	slices.SortStableFunc(v.secrets, func(a, b secrets.Secret) int { return len(b.Value) - len(a.Value) })
	return v
}

// values returns all that has been hidden, or would be.
func (v *vault) values() []string {
	values := sortedKeys(v.names)
	for _, secret := range v.secrets {
		values = append(values, secret.Value)
	}
	return values
}

// reference returns ${NAME} for a variable that holds the secret already, or else for a new one.
func (v *vault) reference(secret secrets.Secret) string {
	if v.names[secret.Value] == "" {
		v.names[secret.Value] = v.choose(secret)
	}
	return "${" + v.names[secret.Value] + "}"
}

func (v *vault) choose(secret secrets.Secret) string {
	stem := variables.NameFor(secret.Name)
	if os.Getenv(stem) == secret.Value {
		return stem
	}
	for _, held := range secrets.InPairs(os.Environ()) {
		if variables.IsName(held.Name) && os.Getenv(held.Name) == secret.Value {
			return held.Name
		}
	}
	name := stem
	for n := 1; !variables.IsName(name) || os.Getenv(name) != "" || slices.Contains(v.unset, name); n++ {
		name = fmt.Sprintf("MCP_%s_%d", stem, n)
	}
	v.unset = append(v.unset, name)
	return name
}

// hide replaces the secrets in text with references. The rest passes through plain.
func (v *vault) hide(text string, plain func(string) string) string {
	for _, secret := range v.secrets {
		if before, after, found := cutValue(text, secret.Value); found {
			return v.hide(before, plain) + v.reference(secret) + v.hide(after, plain)
		}
	}
	return plain(text)
}

// cutValue is [strings.Cut], but finds a short value only as a whole, and not as the 1 of 127.0.0.1.
func cutValue(text, value string) (before, after string, found bool) {
	for at := range len(text) {
		before, rest := text[:at], text[at:]
		if after, found := strings.CutPrefix(rest, value); found {
			starts := before == "" || strings.ContainsAny(before[at-1:], `=: '"`)
			ends := after == "" || strings.ContainsAny(after[:1], `&@;# '"`)
			if starts && ends || len(value) >= shortValue {
				return before, after, true
			}
		}
	}
	return text, "", false
}

// keys returns target as a file in dir should have it.
func (v *vault) keys(target Target, dir string) (keys targetKeys, err error) {
	keys = targetKeys{
		URL: v.hide(target.URL, variables.Escape), Start: v.hide(target.Start, strings.Clone),
		TokenEnv: target.TokenEnv, OAuth: target.OAuth, Env: map[string]string{}, Headers: map[string]string{},
	}
	for _, word := range target.Command {
		keys.Command = append(keys.Command, v.hide(word, variables.Escape))
	}
	for _, pair := range target.Env {
		name, value, _ := strings.Cut(pair, "=")
		if len(value) < shortValue && secrets.InPairs([]string{pair}) == nil {
			keys.Env[name] = variables.Escape(value)
		} else {
			keys.Env[name] = v.reference(secrets.Secret{Name: name, Value: value})
		}
	}
	for _, name := range sortedKeys(target.Header) {
		value, scheme := strings.Join(target.Header[name], ", "), ""
		if token, found := strings.CutPrefix(value, "Bearer "); found {
			value, scheme = token, "Bearer "
		}
		if keys.Headers[name] = ""; value != "" {
			keys.Headers[name] = scheme + v.reference(secrets.Secret{Name: name, Value: value})
		}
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
