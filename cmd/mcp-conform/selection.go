package main

import (
	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites"
)

// registerSelection adds the flags that choose revisions and rules. byDefault says which revisions are judged without one.
func registerSelection(cmd *cobra.Command, options *suites.Options, byDefault string) {
	cmd.Flags().Var(&revisionFlag{revisions: &options.Revisions}, "revision", "judge `REVISION`, or all (default: "+byDefault+")")
	registerRules(cmd, options)
}

func registerRules(cmd *cobra.Command, options *suites.Options) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&options.Rules, "rule", nil, "run only the rules that match `GLOB` (repeatable)")
	flags.StringArrayVar(&options.Skip, "skip", nil, "leave out the rules that match `GLOB` (repeatable)")
}

func registerHosts(cmd *cobra.Command, options *suites.Options) {
	cmd.Flags().Var(hostsFlag{&options.Hosts}, "host", "exit 1 on any finding that is known to break the host `NAME`: "+join(features.Hosts(), ", ")+" (repeatable)")
}

// revisionFlag takes one revision, or "all".
type revisionFlag struct {
	word      protocol.Revision
	revisions *[]protocol.Revision
}

func (f *revisionFlag) String() string { return string(f.word) }
func (f *revisionFlag) Type() string   { return "string" }

func (f *revisionFlag) Set(word string) error {
	const all = "all"
	if err := oneOf(&f.word, append(protocol.Revisions(), all)...).Set(word); err != nil {
		return err
	}
	if *f.revisions = protocol.Revisions(); word != all {
		*f.revisions = []protocol.Revision{f.word}
	}
	return nil
}

// hostsFlag takes one more host each time.
type hostsFlag struct{ hosts *[]features.Host }

func (f hostsFlag) String() string { return join(*f.hosts, ",") }
func (f hostsFlag) Type() string   { return "string" }

func (f hostsFlag) Set(word string) error {
	*f.hosts = append(*f.hosts, "")
	return oneOf(&(*f.hosts)[len(*f.hosts)-1], features.Hosts()...).Set(word)
}
