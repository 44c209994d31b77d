package schemas

import (
	"cmp"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpconform/mcp-conform/internal/harvest"
)

// maxMagnitude bounds the numbers and the lengths that cover a slot.
const maxMagnitude = 10_000

// Kind says why an input is tried. Reports show it.
type Kind string

// The kinds of choice.
const (
	Examples Kind = "examples"
	Enums    Kind = "enums"
	Booleans Kind = "booleans"
	Branches Kind = "branches"
	Nulls    Kind = "null"
	Optional Kind = "optional"
	Bounds   Kind = "bounds"
	Arrays   Kind = "arrays"
	Formats  Kind = "formats"
	Strings  Kind = "strings"
	Numbers  Kind = "numbers"
)

// Rank orders the kinds by how likely they are to reach other code.
func (k Kind) Rank() int {
	return slices.Index([]Kind{Examples, Enums, Booleans, Branches, Nulls, Optional, Bounds, Arrays, Formats, Strings, Numbers}, k)
}

// Choice is a value for a slot.
type Choice struct {
	Kind  Kind
	Value any
}

type absent struct{}

// Absent is the value of a member that is left out.
var Absent any = absent{}

func (s *Slot) offer(kind Kind, values ...any) {
	for _, value := range values {
		if !isLarge(value) && !slices.ContainsFunc(s.Choices, func(c Choice) bool { return reflect.DeepEqual(c.Value, value) }) {
			s.Choices = append(s.Choices, Choice{kind, value})
		}
	}
}

func isLarge(value any) bool {
	switch value := value.(type) {
	case float64:
		return math.Abs(value) > maxMagnitude
	case string:
		return len(value) > maxMagnitude
	case []any:
		return slices.ContainsFunc(value, isLarge)
	case map[string]any:
		for _, member := range value {
			if isLarge(member) {
				return true
			}
		}
	}
	return false
}

// cover offers the values of one branch, of which plain is the ordinary one.
func (f *slotFinder) cover(slot *Slot, all allOf, at place, plain any) {
	const maxMembers = 300
	if listed := all.listed(); listed != nil {
		slot.offer(Enums, listed[:min(len(listed), maxMembers)]...)
		return
	}
	if _, isNumber := plain.(float64); !isNumber || !slot.isDuration() {
		slot.offer(Examples, all.suggested()...)
	}
	switch plain := plain.(type) {
	case bool:
		slot.offer(Booleans, true, false)
	case float64:
		slot.coverNumbers(all)
	case string:
		slot.coverTexts(all, plain)
	case []any:
		f.coverArrays(slot, all, at)
	case map[string]any:
		if full, ok := f.generate(all, at, true); ok {
			slot.offer(Optional, full)
		}
		if all.properties() == nil && at.depth > 0 {
			member, _ := f.generate(all.property(plainText), place{depth: at.depth + 1}, false)
			slot.offer(Optional, map[string]any{plainText: member})
		}
	}
}

var durationWords = regexp.MustCompile(`(?i)duration|delay|sleep|wait|timeout|interval|seconds|millis|(\b|_)(ms|secs?)\b|(?-i:[a-z](Ms|Secs?)\b)`)

// isDuration holds for a number that may be how long the call takes.
func (s *Slot) isDuration() bool { return durationWords.MatchString(s.Name + " " + s.Description) }

func (a allOf) bounds() (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	for _, s := range a {
		if bound := cmp.Or(s.ExclusiveMinimum, s.Minimum); bound != nil {
			low = max(low, toFloat(bound))
		}
		if bound := cmp.Or(s.ExclusiveMaximum, s.Maximum); bound != nil {
			high = min(high, toFloat(bound))
		}
	}
	return low, high
}

func (a allOf) step() float64 {
	for _, s := range a {
		if s.MultipleOf != nil {
			return toFloat(s.MultipleOf)
		}
	}
	return 1
}

// coverNumbers offers them smallest first, so that a tool which slows down can be spared the rest.
func (s *Slot) coverNumbers(all allOf) {
	low, high := all.bounds()
	step := all.step()
	s.TakesInteger = true
	inside := func(bound, direction float64) float64 {
		rounded := direction * math.Ceil(direction*bound/step) * step
		for _, schema := range all {
			for _, exclusive := range []*big.Rat{schema.ExclusiveMinimum, schema.ExclusiveMaximum} {
				if exclusive != nil && toFloat(exclusive) == rounded {
					return rounded + direction*step
				}
			}
		}
		return rounded + 0 // never -0
	}
	s.offer(Bounds, low, inside(low, 1), 0.0)
	if s.isDuration() {
		return
	}
	s.offer(Bounds, high, inside(high, -1), -step)
	s.offer(Numbers, 2*step, 0.5, 10*step, 100*step, 1000*step, float64(maxMagnitude))
}

// oddTexts are what people type. None is an attack.
var oddTexts = []any{"", `it's "quoted"`, "Zoë 世界 🙂", "c++ (100% {draft", "two words\nand C:\\ more", " ", "0", strings.Repeat("long ", maxMagnitude/5), strings.Repeat("a", 300)}

// oddFormats go with formatSamples.
var oddFormats = map[string][]any{
	"date-time": {"2024-02-29T23:59:59.999Z", "2025-06-15T12:30:00+02:00", "1970-01-01T00:00:00Z", "2099-12-31T23:59:59Z"},
	"date":      {"2024-02-29", "1970-01-01", "2099-12-31"},
	"time":      {"23:59:59+02:00"},
	"duration":  {"P0D"},
	"email":     {"First.Last+tag@sub." + inventedHost},
	"hostname":  {"sub." + inventedHost},
	"uri":       {"http://" + inventedHost + ":8080/a%20b/?q=1&r=%C3%A9#top", "https://" + inventedHost},
	"regex":     {`^(a|b)+\d*$`},
	"uuid":      {"FFFFFFFF-FFFF-4FFF-BFFF-FFFFFFFFFFFF"},
}

// impliedFormats guess from a name and a description what the schema does not say.
var impliedFormats = []struct {
	words  *regexp.Regexp
	format string
}{
	{regexp.MustCompile(`(?i)timestamp|date.?time|ISO.?8601|RFC.?3339`), "date-time"},
	{regexp.MustCompile(`(?i)(\b|_)(date|since|until)(\b|_)|(?-i:[a-z]Date\b)|YYYY-MM-DD`), "date"},
}

func (s *Slot) coverTexts(all allOf, plain string) {
	s.TakesText = true
	shortest, longest := 0, -1
	for _, schema := range all {
		if _, known := formatSamples[schema.Format.Name]; known {
			s.Format = schema.Format.Name
		}
		if schema.MinLength != nil {
			shortest = max(shortest, *schema.MinLength)
		}
		if schema.MaxLength != nil {
			longest = *schema.MaxLength
		}
		if schema.Pattern != nil {
			s.offer(Formats, spellings(schema.Pattern.String())...)
		}
	}
	if s.Format != "" { // the validator takes a format for an annotation, and a server need not
		s.offer(Formats, oddFormats[s.Format]...)
		return
	}
	for _, example := range harvest.Examples(s.Description) {
		if !likeAddress.MatchString(example) {
			s.offer(Examples, example)
		}
	}
	for _, implied := range impliedFormats {
		if implied.words.MatchString(s.Name + " " + s.Description) {
			s.offer(Formats, append([]any{formatSamples[implied.format]}, oddFormats[implied.format]...)...)
		}
	}
	if s.NamesHost() { // any word may be somebody's host
		s.offer(Strings, "two words")
		if plain == inventedURL {
			s.offer(Formats, oddFormats["uri"]...)
		}
		return
	}
	for _, length := range []int{shortest, longest} {
		if length > 0 && length <= maxMagnitude {
			s.offer(Bounds, strings.Repeat("a", length))
		}
	}
	for _, text := range oddTexts {
		runes := []rune(text.(string))
		if longest >= 0 {
			runes = runes[:min(len(runes), longest)]
		}
		s.offer(Strings, string(runes)+strings.Repeat("a", max(0, min(shortest, maxMagnitude)-len(runes))))
	}
}

// HasFormat reports whether a value has the slot's format, if it has one.
func (s *Slot) HasFormat(value any) bool {
	if s.Format == "" {
		return true
	}
	schema, err := formatSchemas()[s.Format]()
	return err == nil && schema.Validate(value) == nil
}

// formatSchemas assert the formats, which the schemas of tools only annotate.
var formatSchemas = sync.OnceValue(func() map[string]func() (*jsonschema.Schema, error) {
	all := map[string]func() (*jsonschema.Schema, error){}
	for format := range formatSamples {
		all[format] = sync.OnceValues(func() (*jsonschema.Schema, error) {
			compiler := jsonschema.NewCompiler()
			compiler.AssertFormat()
			if err := compiler.AddResource(rootURL, map[string]any{"format": format}); err != nil {
				return nil, err
			}
			return compiler.Compile(rootURL)
		})
	}
	return all
})

// NamesHost reports whether the slot's name says that its value is an address.
func (s *Slot) NamesHost() bool {
	return slices.ContainsFunc(nameHints, func(hint nameHint) bool { return hint.name.MatchString(s.Name) })
}

func (f *slotFinder) coverArrays(slot *Slot, all allOf, at place) {
	longest := 3
	for _, s := range all {
		if s.MaxItems != nil {
			longest = min(*s.MaxItems, maxItems)
		}
		if s.MinItems != nil {
			longest = max(longest, min(*s.MinItems, maxItems))
		}
	}
	slot.mostItems = longest
	var varied, same []any
	for i := range longest {
		inner := place{at.name, at.depth + 1, i}
		first, ok := f.generate(all.item(i), place{at.name, at.depth + 1, 0}, false)
		if !ok {
			break
		}
		item, ok := f.generate(all.item(i), inner, false)
		if same = append(same, first); ok {
			varied = append(varied, item)
		}
	}
	slot.offer(Arrays, []any{})
	for _, items := range [][]any{varied, same} {
		if items != nil {
			slot.offer(Arrays, items)
		}
	}
}
