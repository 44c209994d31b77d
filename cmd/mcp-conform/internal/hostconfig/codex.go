package hostconfig

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/suites"
)

// codexKeys are those that only Codex has.
type codexKeys struct {
	EnvVars           []passedOn        `json:"env_vars"`
	HTTPHeaders       map[string]scalar `json:"http_headers"`
	EnvHTTPHeaders    map[string]string `json:"env_http_headers"`
	BearerTokenEnvVar string            `json:"bearer_token_env_var"`
	BearerToken       string            `json:"bearer_token"`
}

// passedOn is a variable that the server gets from Codex's environment: its name, or a table with that.
type passedOn struct {
	Name string `json:"name"`
}

func (p *passedOn) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() == '{' {
		return errors.ErrUnsupported // which has the fields decoded as usual
	}
	return json.UnmarshalDecode(in, &p.Name)
}

// What Codex passes on to every server.
const (
	codexUnix    = "HOME LANG LC_ALL LOGNAME PATH SHELL TERM TMPDIR TZ USER __CF_USER_TEXT_ENCODING"
	codexWindows = "APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT POWERSHELL PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) " +
		"PROGRAMW6432 PWSH SHELL SYSTEMDRIVE SYSTEMROOT TEMP TMP TMPDIR USERDOMAIN USERNAME USERPROFILE WINDIR"
)

// codexEnv returns the names of the variables that Codex keeps from the server.
func (x *expansion) codexEnv() (removed []string) {
	kept, same := strings.Fields(codexUnix), func(a, b string) bool { return a == b }
	if runtime.GOOS == "windows" {
		kept, same = strings.Fields(codexWindows), strings.EqualFold
	}
	for _, variable := range x.entry.codex.EnvVars {
		kept = append(kept, variable.Name)
		x.keep(os.Getenv(variable.Name))
	}
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); !slices.ContainsFunc(kept, func(other string) bool { return same(name, other) }) {
			removed = append(removed, name)
		}
	}
	return removed
}

func (x *expansion) codexCredentials(target *suites.Target) {
	keys := x.entry.codex
	for header, variable := range keys.EnvHTTPHeaders {
		if value := strings.TrimSpace(x.keep(os.Getenv(variable))); value != "" {
			target.Header.Set(header, value)
		}
	}
	variable := keys.BearerTokenEnvVar
	switch target.Token = strings.TrimSpace(x.keep(os.Getenv(variable))); {
	case keys.BearerToken != "":
		x.fail(errors.New(`its host refuses "bearer_token"; put the token in a variable, and name that under "bearer_token_env_var"`))
	case variable == "" || target.Token != "":
	case usualName.MatchString(variable):
		x.fail(fmt.Errorf("the variable %s is empty or not set", variable))
	default:
		x.fail(errors.New(`the variable that "bearer_token_env_var" names is empty or not set`))
	}
}
