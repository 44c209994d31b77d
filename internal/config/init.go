package config

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/transport/transcript"
)

//go:embed init.yaml.tmpl
var initTemplate string

// maxRemark is how many characters of a server's text go in a comment.
const maxRemark = 100

// UnreachableError means that Init could not talk to the server. Its text is fit for a terminal.
type UnreachableError string

func (e UnreachableError) Error() string { return string(e) }

// Init writes a new config file for target, from what the server declares. Secrets become
// references to variables, and it returns the names of those that are not set yet.
func Init(ctx context.Context, path string, target Target, timeout time.Duration, openLogin func(url string) error) (unset []string, err error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s already exists; remove it, or name another file with --config", path)
	}
	resolved, err := target.Resolve(openLogin)
	if err != nil {
		return nil, err
	}
	vault := newVault(target)
	keys, err := vault.keys(target, filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	offer, err := survey(ctx, &resolved, timeout)
	redactor := transcript.NewRedactor(append(vault.values(), append(resolved.Secrets, resolved.Token)...), nil)
	if err != nil {
		lines := strings.Split(strings.TrimSpace(redactor.Text(err.Error())), "\n")
		for i, line := range lines {
			lines[i] = printable(line)
		}
		return nil, UnreachableError(strings.Join(lines, "\n  "))
	}
	text, err := render(keys, offer, redactor)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	_, err = file.Write(text)
	return vault.unset, errors.Join(err, file.Close())
}

func render(keys targetKeys, o *offer, redactor *transcript.Redactor) ([]byte, error) {
	page := template.Must(template.New("init").Funcs(template.FuncMap{
		"yaml":     flow,
		"redacted": redactor.Text,
		"remark": func(text any) string {
			line := []rune(printable(strings.Join(strings.Fields(redactor.Text(fmt.Sprint(text))), " ")))
			if len(line) > maxRemark {
				line = append(line[:maxRemark], '…')
			}
			return string(line)
		},
	}).Parse(initTemplate))
	var text bytes.Buffer
	err := page.Execute(&text, map[string]any{
		"Version": formatVersion, "Target": keys, "HasOAuth": keys.OAuth.wanted(), "Server": o.server, "Unlisted": o.unlisted,
		"Sections": []section{{"tools", toolExamples(o.tools)}, {"prompts", promptExamples(o.prompts)}, {"templates", templateExamples(o.templates)}},
	})
	return text.Bytes(), err
}

// flow writes value as JSON, which YAML reads too, on one line of printable characters.
func flow(value any) (string, error) {
	data, err := json.Marshal(value, json.Deterministic(true), json.OmitZeroStructFields(true),
		jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true), jsontext.AllowInvalidUTF8(true))
	var text strings.Builder
	for _, r := range string(data) {
		switch {
		case unicode.IsPrint(r):
			text.WriteRune(r)
		case r <= 0xFFFF:
			fmt.Fprintf(&text, `\u%04X`, r)
		default:
			fmt.Fprintf(&text, `\U%08X`, r)
		}
	}
	return text.String(), err
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
