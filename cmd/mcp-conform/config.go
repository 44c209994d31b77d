package main

import (
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/config"
	"github.com/mcpconform/mcp-conform/suites"
)

// readConfig returns the config file, if there is one, having given its values to the flags that were not set.
func (f *runFlags) readConfig(cmd *cobra.Command, args []string) (*config.File, error) {
	// A file that is merely found describes one server, and may allow tools that others must not have called.
	named := cmd.Flag("config").Changed
	if f.config == "" || !named && (f.demo || f.servers != "") {
		return nil, nil
	}
	file, err := config.Read(f.config)
	if errors.Is(err, fs.ErrNotExist) && !named {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if !named && file.HasTarget() {
		described, err := f.target.parse(cmd, args)
		if err != nil {
			return nil, err
		}
		if !file.Describes(described) {
			cmd.PrintErrf("%s has another target, so it is not used. --config %[1]s applies all but its target.\n", f.config)
			return nil, nil
		}
	}
	for _, setting := range file.Settings() {
		f.configHasReports = f.configHasReports || setting.Flag == "report"
		flag := cmd.Flag(setting.Flag)
		if flag.Changed {
			continue
		}
		for _, value := range setting.Values {
			if err := flag.Value.Set(value); err != nil {
				return nil, setting.Refuse(err)
			}
		}
	}
	file.AddTo(&f.options)
	catalogue, err := suites.Rules(suites.Options{FeatureDirs: f.options.FeatureDirs})
	if err != nil {
		return nil, err
	}
	return file, file.CheckRules(catalogue)
}
