package compat

import (
	"bytes"
	"encoding/json"
	"math/big"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

// samples returns a plain value of an inner form, if one can be built.
func (s *subset) samples(f form, k kind) []any {
	if k == object {
		if base := s.base(f); base != nil {
			return []any{base}
		}
	} else if value, ok := s.inner.Sample(f.as(k), "", false); ok && kindOf(value) == k {
		return []any{value}
	}
	return nil
}

// variety returns values of some kinds that an inner form accepts, and that differ as much as they can.
func (s *subset) variety(f form, of ...kind) (values []any) {
	const mostForms, most = 8, 200
	forms, _ := formsOf(f.parts)
	seen := map[string]bool{}
	for _, k := range of {
		for _, one := range forms[:min(len(forms), mostForms)] {
			if s.steps++; !one.allows(k) || s.steps > maxSteps {
				continue
			}
			for _, value := range s.candidates(one, k) {
				if key := show(value); !seen[key] && len(values) < most && s.innerAccepts(f.parts, value) {
					seen[key], values = true, append(values, value)
				}
			}
		}
	}
	return values
}

func (s *subset) candidates(f form, k kind) []any {
	if values, all := f.listed(k); all {
		return values
	}
	values := s.samples(f, k)
	switch k {
	case number:
		r := rangeOf(f)
		values = append(values, r.around()...)
		for i := range int64(100) {
			values = append(values, decimal(new(big.Rat).Mul(r.stepOr(big.NewRat(1, 1)), big.NewRat(i, 1))))
		}
	case text:
		t := textsOf(s.inner, f)
		values = append(values, schemas.Texts(t.format, "")...)
		for _, pattern := range t.patterns {
			values = append(values, schemas.Texts("", pattern)...)
		}
		values = append(values, "", "A b!", "1", "a")
		for i := range 100 {
			values = append(values, "test"+strconv.Itoa(i))
		}
	case array:
		values = append(values, []any{})
	case object:
		values = append(values, s.variations(f)...)
	}
	return values
}

// variations returns an object with all its members, and the smallest one with each member in turn.
func (s *subset) variations(f form) (values []any) {
	if full, ok := s.inner.Sample(f.as(object), "", true); ok {
		values = append(values, full)
	}
	base := s.base(f)
	for _, name := range f.declared() {
		member, _ := memberOf(s.inner, f, name)
		choices := listedIn([]form{{parts: allOf{}.with(member)}}, text)
		if sample, ok := s.inner.Sample(member, name, false); ok {
			choices = append(choices, sample, true)
		}
		for _, choice := range choices {
			values = append(values, with(base, name, choice))
		}
	}
	return values
}

func nounOf(f form, k kind) string {
	switch {
	case k == number && rangeOf(f).step != nil && rangeOf(f).step.IsInt():
		return "an integer"
	case k == array, k == object:
		return "an " + string(k)
	case k == null:
		return "null"
	}
	return "a " + string(k)
}

// describe tells a form from the other alternatives of its schema.
func (s *subset) describe(f form, k kind) string {
	// A tag is a member with one value, or else with a few texts.
	for _, few := range []bool{false, true} {
		for _, name := range f.declared() {
			member, _ := memberOf(s.inner, f, name)
			for _, of := range []kind{text, number} {
				if values, _ := (form{parts: allOf{}.with(member)}).listed(of); k == object && (len(values) == 1 || few && of == text && len(values) > 1) {
					return "an object whose " + show(name) + " is " + listing(values)
				}
			}
		}
	}
	if required := f.required(); k == object && len(required) > 0 {
		return "an object with " + show(required[0])
	}
	return nounOf(f, k) + " of one of its forms"
}

func listing(values []any) string {
	const most = 8
	var shown []string
	for _, value := range values {
		shown = append(shown, show(value))
	}
	if shown = sortedSet(shown); len(shown) > most {
		return strings.Join(shown[:most], ", ") + " or " + strconv.Itoa(len(shown)-most) + " more"
	}
	if last := len(shown) - 1; last > 0 {
		return strings.Join(shown[:last], ", ") + " or " + shown[last]
	}
	return strings.Join(shown, "")
}

// show uses the standard library, whose Number the validator takes.
func show(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it has come from JSON
	return strings.TrimSuffix(out.String(), "\n")
}
