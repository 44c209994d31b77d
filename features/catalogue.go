package features

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync"
)

//go:embed server client
var files embed.FS

var serverRules, clientRules = builtIn("server"), builtIn("client")

// Server returns the rules that judge a server, in the order of their files.
func Server() []Rule { return slices.Clone(serverRules()) }

// Client returns the rules that judge mcpclient, in the order of their files.
func Client() []Rule { return slices.Clone(clientRules()) }

func builtIn(dir string) func() []Rule {
	return sync.OnceValue(func() []Rule {
		rules, err := load(files, dir)
		if err != nil {
			panic(err) // the files are compiled in, and every test reads them
		}
		return rules
	})
}

func load(fsys fs.FS, dir string) ([]Rule, error) {
	var rules []Rule
	err := fs.WalkDir(fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) != ".feature" {
			return err
		}
		source, err := fs.ReadFile(fsys, name)
		if err != nil {
			return err
		}
		parsed, err := parse(name, string(source))
		rules = append(rules, parsed...)
		return err
	})
	if err != nil {
		return nil, err
	}
	first := map[string]Rule{}
	for _, rule := range rules {
		if other, taken := first[rule.ID]; taken {
			return nil, fmt.Errorf("%s:%d: rule %s is already defined at %s:%d", rule.File, rule.Line, rule.ID, other.File, other.Line)
		}
		first[rule.ID] = rule
	}
	return rules, nil
}
