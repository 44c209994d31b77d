package schemas

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	baseSteps     = 20_000
	stepsPerValue = 50
	// matchLimit is the time for one match of a pattern, and matchingLimit for all of one validation.
	matchLimit       = 250 * time.Millisecond
	matchingLimit    = 2 * time.Second
	maxPatternLength = 10_000
)

var errSpent = errors.New("too much work")

// meter bounds one validation, which the library offers no way to interrupt.
type meter struct {
	steps    int
	matching time.Duration
	// spent says that the outcome means nothing.
	spent bool
}

func (m *meter) reset(values int) { *m = meter{steps: baseSteps + stepsPerValue*values} }

func (m *meter) step(any) error {
	if m.steps--; m.steps < 0 || m.spent {
		m.spent = true
		return errSpent
	}
	return nil
}

// attach puts the meter in the place of the format check of every subschema. The library runs that check
// before it descends, and descends no further when it fails. attach fails on a dynamic reference,
// whose targets the library keeps to itself.
func (m *meter) attach(root *jsonschema.Schema) bool {
	seen := map[*jsonschema.Schema]bool{nil: true}
	for queue := []*jsonschema.Schema{root}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s] {
			continue
		}
		if s.DynamicRef != nil || s.RecursiveRef != nil {
			return false
		}
		seen[s] = true
		check := &jsonschema.Format{Validate: m.step}
		if s.Format != nil {
			check.Name = s.Format.Name
		}
		s.Format = check
		queue = append(queue, subschemas(s)...)
	}
	return true
}

// subschemas returns all that s applies, with nil for a keyword that is absent.
func subschemas(s *jsonschema.Schema) []*jsonschema.Schema {
	all := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems, []*jsonschema.Schema{
		s.Ref, s.Not, s.If, s.Then, s.Else, s.PropertyNames, s.UnevaluatedProperties, s.Contains, s.Items2020, s.UnevaluatedItems,
	})
	all = slices.AppendSeq(all, maps.Values(s.Properties))
	all = slices.AppendSeq(all, maps.Values(s.PatternProperties))
	all = slices.AppendSeq(all, maps.Values(s.DependentSchemas))
	for _, member := range slices.AppendSeq([]any{s.AdditionalProperties, s.Items, s.AdditionalItems}, maps.Values(s.Dependencies)) {
		switch member := member.(type) {
		case *jsonschema.Schema:
			all = append(all, member)
		case []*jsonschema.Schema:
			all = append(all, member...)
		}
	}
	return all
}

// pattern accepts any text, because a bad pattern does not make a schema invalid. It only leaves the
// values that meet it unjudged.
func (m *meter) pattern(source string) (jsonschema.Regexp, error) {
	return &pattern{source, m, sync.OnceValues(func() (*regexp2.Regexp, error) { return compilePattern(source) })}, nil
}

type pattern struct {
	source   string
	meter    *meter
	compiled func() (*regexp2.Regexp, error)
}

func (p *pattern) String() string { return p.source }

func (p *pattern) MatchString(text string) bool {
	compiled, err := p.compiled()
	if err != nil || p.meter.spent {
		p.meter.spent = true
		return false
	}
	start := time.Now()
	matched, err := compiled.MatchString(text)
	p.meter.matching += time.Since(start)
	p.meter.spent = err != nil || p.meter.matching > matchingLimit
	return matched
}

func compilePattern(source string) (*regexp2.Regexp, error) {
	if len(source) > maxPatternLength {
		return nil, errSpent
	}
	compiled, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil { // Unicode mode refuses escapes that are sloppy but common, such as \_
		compiled, err = regexp2.Compile(source, regexp2.ECMAScript)
	}
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = matchLimit
	return compiled, nil
}
