package suites

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
)

// ToolPolicy says which of a server's tools a run may call.
type ToolPolicy string

// The tool policies.
const (
	// CallReadOnly calls tools that declare readOnlyHint, unless they declare openWorldHint too.
	CallReadOnly ToolPolicy = "read-only"
	// CallOpenWorld calls all that declare readOnlyHint.
	CallOpenWorld ToolPolicy = "open-world"
	CallNone      ToolPolicy = "none"
	CallAll       ToolPolicy = "all"
)

// permits returns the test for a tool's definition, or nil if no tool may be called.
func (p ToolPolicy) permits() func(tree.Object) bool {
	if p == CallNone {
		return nil
	}
	return func(tool tree.Object) bool {
		hints := tool.Object("annotations")
		return p == CallAll || hints.Get("readOnlyHint") == any(true) && (p == CallOpenWorld || hints.Get("openWorldHint") != any(true))
	}
}

// InputPolicy says how many inputs the tools, prompts and resources get.
type InputPolicy string

// The input policies.
const (
	// InputsAuto is InputsMany for a server on this machine, or with Options.Fuzz, and otherwise InputsFew.
	InputsAuto InputPolicy = "auto"
	// InputsFew sends only what the rules of the protocol need, and the arguments that you give.
	InputsFew  InputPolicy = "few"
	InputsMany InputPolicy = "many"
)

// whyFewInputs returns "" for a server that gets many.
func (o Options) whyFewInputs(local bool) string {
	switch {
	case o.Inputs == InputsMany, o.Fuzz > 0, o.Inputs != InputsFew && local:
		return ""
	case o.Inputs == InputsFew:
		return "the run was told to send few (--inputs few)"
	}
	return "the server is not on this machine (--inputs many)"
}

// The defaults of Options.
const (
	DefaultTimeout       = 10 * time.Second
	DefaultStartTimeout  = 30 * time.Second
	DefaultMaxTime       = 10 * time.Minute
	DefaultJobs          = 12
	DefaultMaxTrafficMiB = 200
)

// Options adjust a run. The zero value is ready to use.
type Options struct {
	// Revisions are those to judge, as far as the server speaks them.
	// The default is the newest of each era that it speaks.
	Revisions []protocol.Revision
	// Rules and Skip are globs over rule ids. Without Rules, all are selected.
	Rules []string
	Skip  []string
	// Hosts are those that the server has to work in: a finding that breaks one fails the gate, at any level.
	Hosts []features.Host
	// SkipReasons holds the reason to report for a glob in Skip.
	SkipReasons map[string]string
	// Timeout bounds one reply, and StartTimeout a launched server's first reply.
	Timeout      time.Duration
	StartTimeout time.Duration
	// MaxTime bounds the judging of one server, from its first request on. A run that takes longer ends with a Problem.
	MaxTime time.Duration
	// Jobs is how many scenarios run at once.
	Jobs int
	// MaxTrafficMiB bounds the memory that the server's output in one revision takes, once it is
	// parsed. A server that sends more ends the run with a Problem.
	MaxTrafficMiB int
	// CallTools defaults to CallReadOnly.
	CallTools ToolPolicy
	// Inputs defaults to InputsAuto.
	Inputs InputPolicy
	// Fuzz is how long each server then gets random inputs, in the first revision that is judged. It adds to MaxTime.
	Fuzz time.Duration
	// Seed picks those inputs. Zero takes a random one, which the report names.
	Seed      uint64
	Arguments Arguments
	Roles     Roles
	// Record, if set, is the path of a file to save the run's traffic in, without its secrets.
	Record string
	// Contract, if set, is the path of a file with what the server has offered so far, for the rules contract-*.
	Contract string
	// UpdateContract first writes what the server offers to that file, which need not exist yet. With
	// ContractResources it holds the list of resources too, as it does from then on.
	UpdateContract, ContractResources bool
	// Features and FeatureDirs hold .feature files of your own, at any depth. In each revision
	// their scenarios run after the built-in ones, one at a time and in order.
	Features    fs.FS
	FeatureDirs []string
	// Steps are further steps for those files.
	Steps []Step
	// Progress, if set, is called after each rule, one call at a time.
	Progress func(Progress)
}

// Progress says how far a run has come in one revision.
type Progress struct {
	Revision    protocol.Revision
	Rule        string
	Done, Total int
}

func (o Options) validate() error {
	for _, revision := range o.Revisions {
		if !revision.Known() {
			return fmt.Errorf("%q is not a revision; the revisions are %v", revision, protocol.Revisions())
		}
	}
	if !slices.Contains([]ToolPolicy{"", CallReadOnly, CallOpenWorld, CallNone, CallAll}, o.CallTools) {
		return fmt.Errorf("%q is not a tool policy; use %s, %s, %s or %s", o.CallTools, CallReadOnly, CallOpenWorld, CallNone, CallAll)
	}
	if !slices.Contains([]InputPolicy{"", InputsAuto, InputsFew, InputsMany}, o.Inputs) {
		return fmt.Errorf("%q is not an input policy; use %s, %s or %s", o.Inputs, InputsAuto, InputsFew, InputsMany)
	}
	for _, host := range o.Hosts {
		if !slices.Contains(features.Hosts(), host) {
			return fmt.Errorf("%q is not a host; the hosts are %v", host, features.Hosts())
		}
	}
	if o.Seed != 0 && o.Fuzz == 0 {
		return errors.New("a seed is for random inputs; give --fuzz too")
	}
	if o.Timeout < 0 || o.StartTimeout < 0 || o.MaxTime < 0 || o.Fuzz < 0 || o.Jobs < 0 || o.MaxTrafficMiB < 0 {
		return errors.New("timeouts, the number of jobs and the bound on traffic cannot be negative")
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Timeout, o.StartTimeout = cmp.Or(o.Timeout, DefaultTimeout), cmp.Or(o.StartTimeout, DefaultStartTimeout)
	o.Jobs, o.CallTools = cmp.Or(o.Jobs, DefaultJobs), cmp.Or(o.CallTools, CallReadOnly)
	o.MaxTrafficMiB, o.MaxTime = cmp.Or(o.MaxTrafficMiB, DefaultMaxTrafficMiB), cmp.Or(o.MaxTime, DefaultMaxTime)
	if o.Fuzz > 0 {
		o.Seed = cmp.Or(o.Seed, 1+rand.Uint64N(999_999))
	}
	return o
}

// patience is how long a run goes on while no request is answered. It is a minute by default.
func (o Options) patience() time.Duration { return max(6*o.Timeout, 2*o.StartTimeout) }
