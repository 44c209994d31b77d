package shapes_test

import (
	"fmt"
	"maps"
	"slices"
)

// site is a place in a sample.
type site struct {
	path  string // tells apart the variants of each union on the way
	value any
	// put returns a copy of the sample with another value here.
	put func(value any) object
}

// absent, put at a site, removes the member.
type absent struct{}

var replacements = []any{absent{}, nil, true, 0.0, -1.0, 0.5, 2.0, "", "x", "{", []any{}, []any{nil}, object{}}

// mutations returns copies of the sample that each differ from it at this site.
func (s site) mutations() (out []object) {
	values := slices.Clone(replacements)
	switch value := s.value.(type) {
	case object:
		values = append(values, merged(value, object{"com.example/new": nil}), merged(value, object{"bad key": object{}}), []any{value})
	case []any:
		if text, ok := first(value).(string); ok {
			values = append(values, slices.Repeat([]any{text}, 100), slices.Repeat([]any{text}, 101))
		}
	}
	for _, value := range values {
		// That params is an object, if it is there at all, is the envelope's to check.
		if _, isObject := value.(object); s.path != "/params" || isObject || value == any(absent{}) {
			out = append(out, s.put(value))
		}
	}
	return out
}

func first(items []any) any {
	if len(items) == 0 {
		return nil
	}
	return items[0]
}

func sitesOf(sample object) []site {
	return site{"", sample, func(value any) object { return value.(object) }}.below()
}

func (s site) below() (out []site) {
	add := func(child site) { out = append(append(out, child), child.below()...) }
	switch value := s.value.(type) {
	case object:
		variant := fmt.Sprint(value["type"], value["method"], value["mode"], value["blob"] != nil, value["enum"] != nil, value["oneOf"] != nil)
		for _, name := range sortedKeys(value) {
			path := s.path + "(" + variant + ")/" + name
			if s.path == "" {
				path = "/" + name
			}
			add(site{path, value[name], func(member any) object {
				changed := maps.Clone(value)
				changed[name] = member
				if _, remove := member.(absent); remove {
					delete(changed, name)
				}
				return s.put(changed)
			}})
		}
	case []any:
		if len(value) > 0 {
			add(site{s.path + "/0", value[0], func(item any) object {
				if _, remove := item.(absent); remove {
					return s.put(value[1:])
				}
				return s.put(append([]any{item}, value[1:]...))
			}})
		}
	}
	return out
}
