package features

import (
	"embed"
	"errors"
	"io/fs"
	"path"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

//go:embed server client
var files embed.FS

var serverRules, clientRules = builtIn("server"), builtIn("client")

// Server returns the rules that judge a server, in the order of their files.
func Server() []Rule { return slices.Clone(serverRules()) }

// Client returns the rules that judge a client, in the order of their files.
func Client() []Rule { return slices.Clone(clientRules()) }

// builtIn parses the files side by side, since every run waits for them.
func builtIn(dir string) func() []Rule {
	return sync.OnceValue(func() []Rule {
		var parsed []*[]Rule
		var parsing errgroup.Group
		err := fs.WalkDir(files, dir, func(name string, _ fs.DirEntry, err error) error {
			if path.Ext(name) == ".feature" {
				rules := new([]Rule)
				parsed = append(parsed, rules)
				parsing.Go(func() error {
					source, err := files.ReadFile(name)
					if err == nil {
						*rules, err = parse(name, string(source))
					}
					return err
				})
			}
			return err
		})
		if err = errors.Join(err, parsing.Wait()); err != nil {
			panic(err) // the files are compiled in, and every test reads them
		}
		var all []Rule
		for _, rules := range parsed {
			all = append(all, *rules...)
		}
		return all
	})
}
