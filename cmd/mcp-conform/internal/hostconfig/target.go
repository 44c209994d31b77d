package hostconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/internal/proctree"
	"github.com/mcpconform/mcp-conform/suites"
)

// expansion makes a target of one entry. It keeps the secret values, and the first error.
// An error may quote what the file says of a path, but never a value.
type expansion struct {
	file     *File
	entry    entry
	readFile func(path string) ([]byte, error)

	secrets, notes []string
	err            error
}

func (x *expansion) fail(err error) { x.err = cmp.Or(x.err, err) }

func (x *expansion) note(text string) {
	if text = fmt.Sprintf("%s: %q: %s", x.file.place(x.entry.offset), x.entry.name, text); !slices.Contains(x.notes, text) {
		x.notes = append(x.notes, text)
	}
}

// keep has a value treated as a secret.
func (x *expansion) keep(value string) string {
	x.secrets = append(x.secrets, value, strings.TrimSpace(value))
	return value
}

func (x *expansion) target() suites.Target {
	target := suites.Target{Name: x.entry.name}
	if x.fail(x.entry.check()); x.entry.url() != "" {
		x.remote(&target)
	} else {
		x.process(&target)
	}
	if target.Secrets = x.secrets; x.err == nil {
		x.err = target.Validate()
	}
	return target
}

func (x *expansion) remote(target *suites.Target) {
	e := x.entry
	target.URL, target.Header = x.text(e.url()), http.Header{}
	if _, ok := httpwire.ParseURL(target.URL); !ok {
		x.fail(errors.New("its address is not an http or https URL, such as http://127.0.0.1:3000/mcp"))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		target.Header.Add(name, strings.TrimSpace(x.value(e.Headers[name])))
	}
	if e.HeadersHelper != "" {
		x.note(`its "headersHelper" is not run, so only its "headers" are sent`)
	}
	if e.host == codex {
		x.codexCredentials(target)
	}
}

func (x *expansion) process(target *suites.Target) {
	e := x.entry
	target.Command, target.Dir = []string{x.word(e.Command.Path)}, x.path(x.word(e.Cwd))
	for _, arg := range e.Args {
		target.Command = append(target.Command, x.word(string(arg)))
	}
	if !isDir(target.Dir) {
		x.fail(fmt.Errorf("there is no directory %q", e.Cwd))
	}
	if e.missing != "" {
		x.note(fmt.Sprintf("there is no directory %q, so it runs in that of the file", e.missing))
	}
	switch e.host {
	case codex:
		target.Env = x.codexEnv()
	case claudeCode:
		target.Env = []string{"CLAUDE_PROJECT_DIR=" + e.workspace}
	default:
	}
	if e.EnvFile != "" {
		for _, v := range x.envFile(x.path(x.text(e.EnvFile)), e.EnvFile) {
			x.fail(v.flaw)
			target.Env = append(target.Env, v.name+"="+x.keep(v.value))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		target.Env = append(target.Env, x.change(name, target.Env))
	}
	if program := target.Command[0]; strings.ContainsAny(program, " \t") && proctree.IsMissing(program, target.Env, target.Dir) {
		x.fail(errors.New(`its "command" has a space, and no program has that name; give only the program there, and put its arguments in "args"`))
	}
}

// change returns what the entry's env does to a variable, after the changes in env.
func (x *expansion) change(name string, env []string) string {
	written := x.entry.Env[name]
	if written == nil {
		return name
	}
	value := x.value(*written)
	if x.entry.host == vsCode && strings.EqualFold(name, "PATH") {
		if before, _ := proctree.Getenv(proctree.Environ(env), name); before != "" {
			value = before + string(os.PathListSeparator) + value
		}
	}
	return name + "=" + value
}

// word expands a command, an argument or a working directory.
func (x *expansion) word(text string) string {
	if text = x.text(text); x.entry.host == vsCode {
		return x.untilde(text)
	}
	return text
}

func (x *expansion) untilde(path string) string {
	if path != "~" && !strings.HasPrefix(path, "~/") && !strings.HasPrefix(path, `~\`) {
		return path
	}
	home, err := os.UserHomeDir()
	x.fail(err)
	return home + path[1:]
}

func (x *expansion) path(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(x.entry.workspace, path)
}

// read returns the text of a file. Its error has the path as written, since a variable may have gone into it.
func (x *expansion) read(path, written string) string {
	text, err := x.readFile(path)
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		x.fail(fmt.Errorf("the file %q cannot be read: %w", written, failure.Err))
	} else if err != nil {
		x.fail(fmt.Errorf("the file %q is too large", written))
	}
	return string(text)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
