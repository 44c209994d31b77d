// Package secrets recognizes the credentials in what names a server (its URL, command and environment)
// and in the HTTP traffic with it.
package secrets

import (
	"net/url"
	"regexp"
	"strings"
)

// Secret is a value, with the name of the variable, flag or parameter that holds it.
type Secret struct{ Name, Value string }

var (
	secretName  = regexp.MustCompile(`(?i)token|secret|passw|credential|(^|[_-]|api)key|auth($|[_-])|(^|_)(pat|dsn)($|_)`)
	urlPassword = regexp.MustCompile(`://[^/:@\s]*:([^/\s]+)@`)
	// shellWord is a run of plain and quoted text. Backslashes are taken as plain.
	shellWord = regexp.MustCompile(`(?:[^\s'";&|]+|'[^']*'|"[^"]*")+`)
)

// InPairs returns the values of the NAME=VALUE pairs whose names look secret, and the passwords of URLs.
func InPairs(pairs []string) (found []Secret) {
	for _, pair := range pairs {
		if name, value, _ := strings.Cut(pair, "="); value != "" && secretName.MatchString(name) {
			found = append(found, Secret{name, value})
		}
		if match := urlPassword.FindStringSubmatch(pair); match != nil {
			found = append(found, Secret{"password", match[1]})
		}
	}
	return found
}

// InCommand is InPairs for a program's arguments, where a flag's value may be the next word.
func InCommand(words []string) []Secret {
	found := InPairs(words)
	for i := 1; i < len(words); i++ {
		if flag := words[i-1]; strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && !strings.HasPrefix(words[i], "--") {
			found = append(found, InPairs([]string{flag + "=" + words[i]})...)
		}
	}
	return found
}

// InShell is InCommand for a shell's command line. A reference to a variable is no secret.
func InShell(line string) (found []Secret) {
	words := shellWord.FindAllString(line, -1)
	for i, word := range words {
		words[i] = strings.NewReplacer(`'`, "", `"`, "").Replace(word)
	}
	for _, secret := range InCommand(words) {
		if !strings.HasPrefix(secret.Value, "$") {
			found = append(found, secret)
		}
	}
	return found
}

// InURL returns a URL's password, as written and decoded, and its secret-looking query parameters.
func InURL(text string) []Secret {
	beforeQuery, query, _ := strings.Cut(text, "?")
	found := InPairs(append([]string{"url=" + beforeQuery}, strings.Split(query, "&")...))
	if address, err := url.Parse(text); err == nil {
		if password, _ := address.User.Password(); password != "" {
			found = append(found, Secret{"password", password})
		}
	}
	return found
}
