// Package config reads and writes mcp-conform.yaml, and turns what it and the flags say into a target.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/ruleglob"
	"github.com/mcpconform/mcp-conform/internal/textfile"
	"github.com/mcpconform/mcp-conform/internal/yamlfile"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

const (
	// DefaultName is the file that is looked for in the working directory.
	DefaultName   = "mcp-conform.yaml"
	formatVersion = 1
)

// document is the file's format. What stands for a flag stays text, for the flag to parse.
type document struct {
	FormatVersion int               `json:"formatVersion"`
	Target        *targetKeys       `json:"target"`
	Revision      string            `json:"revision"`
	Rules         []string          `json:"rules"`
	Skip          map[string]string `json:"skip"`
	CallTools     string            `json:"callTools"`
	Inputs        string            `json:"inputs"`
	Timeout       string            `json:"timeout"`
	StartTimeout  string            `json:"startTimeout"`
	MaxTime       string            `json:"maxTime"`
	Jobs          string            `json:"jobs"`
	MaxTraffic    string            `json:"maxTraffic"`
	FailOn        string            `json:"failOn"`
	Hosts         []string          `json:"hosts"`
	Baseline      string            `json:"baseline"`
	Contract      string            `json:"contract"`
	Features      []string          `json:"features"`
	Reports       []string          `json:"reports"`
	Arguments     argumentKeys      `json:"arguments"`
	Roles         suites.Roles      `json:"roles"`
}

// File is a config file that has been read.
type File struct {
	document
	source *yamlfile.File
	dir    string
}

// Read reads the file at path. It does not look at variables yet, since the target may go unused.
func Read(path string) (*File, error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f := &File{dir: filepath.Dir(path)}
	if f.source, err = yamlfile.Parse(path, text); err != nil {
		return nil, err
	}
	// The version goes before other complaints: a later format may have keys that this one lacks.
	var header struct {
		FormatVersion int            `json:"formatVersion"`
		Rest          jsontext.Value `json:",embed"`
	}
	if f.source.Decode(&header) == nil && header.FormatVersion > formatVersion {
		return nil, f.source.Errorf("formatVersion", "this mcp-conform reads version %d only; upgrade it", formatVersion)
	}
	if err := f.source.Decode(&f.document); err != nil {
		return nil, err
	}
	return f, f.check()
}

func (f *File) check() error {
	if f.FormatVersion != formatVersion {
		return f.source.Errorf("", "the file needs the line \"formatVersion: %d\"", formatVersion)
	}
	for _, glob := range sortedKeys(f.Skip) {
		if strings.TrimSpace(f.Skip[glob]) == "" {
			return f.source.Errorf("skip."+glob, "give the reason for skipping it")
		}
	}
	for i, report := range f.Reports {
		format, _, _ := strings.Cut(report, "=")
		if _, err := reports.ParseFormat(format); err != nil {
			return f.source.Errorf(fmt.Sprintf("reports[%d]", i), "%v", err)
		}
	}
	if (f.Roles.ChangesResource == "") != (f.Roles.ChangedResource == "") {
		return f.source.Errorf("roles", "changesResource names a tool and changedResource the URI that it changes; give both")
	}
	return cmp.Or(f.checkArguments(), f.checkTarget())
}

// Setting is a key of the file that stands for a flag.
type Setting struct {
	Flag   string
	Values []string
	key    string
	source *yamlfile.File
}

// Refuse returns cause as an error at the setting's line.
func (s Setting) Refuse(cause error) error { return s.source.Errorf(s.key, "%v", cause) }

// Settings returns the keys that are set, with paths that hold from the working directory.
func (f *File) Settings() (settings []Setting) {
	add := func(key, flag string, values ...string) {
		if values = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" }); len(values) > 0 {
			settings = append(settings, Setting{flag, values, key, f.source})
		}
	}
	add("revision", "revision", f.Revision)
	add("rules", "rule", f.Rules...)
	add("callTools", "call-tools", f.CallTools)
	add("inputs", "inputs", f.Inputs)
	add("timeout", "timeout", f.Timeout)
	add("startTimeout", "start-timeout", f.StartTimeout)
	add("maxTime", "max-time", f.MaxTime)
	add("jobs", "jobs", f.Jobs)
	add("maxTraffic", "max-traffic", f.MaxTraffic)
	add("failOn", "fail-on", f.FailOn)
	for i, host := range f.Hosts {
		add(fmt.Sprintf("hosts[%d]", i), "host", host)
	}
	add("baseline", "baseline", f.resolve(f.Baseline))
	add("contract", "contract", f.resolve(f.Contract))
	for i, dir := range f.FeatureDirs() {
		add(fmt.Sprintf("features[%d]", i), "features", dir)
	}
	for i, report := range f.Reports {
		if format, file, toFile := strings.Cut(report, "="); toFile {
			report = format + "=" + f.resolve(file)
		}
		add(fmt.Sprintf("reports[%d]", i), "report", report)
	}
	return settings
}

// AddTo gives options what no flag can say. The skips add to those of the flags,
// except that a rule which options ask for by its exact id is run.
func (f *File) AddTo(options *suites.Options) {
	options.Arguments, options.Roles, options.SkipReasons = f.Arguments.options(), f.Roles, f.Skip
	for _, glob := range sortedKeys(f.Skip) {
		if !slices.ContainsFunc(options.Rules, func(id string) bool { return !strings.ContainsAny(id, "*?[") && ruleglob.Matches(id, glob) }) {
			options.Skip = append(options.Skip, glob)
		}
	}
}

// FeatureDirs returns the folders of the user's own features.
func (f *File) FeatureDirs() (dirs []string) {
	for _, dir := range f.Features {
		dirs = append(dirs, f.resolve(dir))
	}
	return dirs
}

// CheckRules refuses a glob that matches no rule of catalogue.
func (f *File) CheckRules(catalogue []features.Rule) error {
	var errs []error
	check := func(key, glob string) {
		if err := ruleglob.Check(glob, catalogue); err != nil {
			errs = append(errs, f.source.Errorf(key, "%v", err))
		}
	}
	for i, glob := range f.Rules {
		check(fmt.Sprintf("rules[%d]", i), glob)
	}
	for _, glob := range sortedKeys(f.Skip) {
		check("skip."+glob, glob)
	}
	return errors.Join(errs...)
}

// resolve takes a relative path from the file's directory.
func (f *File) resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(f.dir, path)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
