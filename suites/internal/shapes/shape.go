package shapes

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
)

// shape is what a JSON value should be like.
type shape struct {
	expected string // in words, such as "a string"
	check    func(w *walker, value any)
	form     form
}

var (
	anything    = shape{expected: "any value", check: func(*walker, any) {}}
	str         = scalar("a string", is[string])
	boolean     = scalar("a boolean", is[bool])
	number      = scalar("a number", is[float64])
	integer     = scalar("an integer", isInteger)
	anyObject   = scalar("an object", is[map[string]any])
	stringArray = arrayOf(str)
	identifier  = scalar("a string or an integer", func(v any) bool { return is[string](v) || isInteger(v) })
	fraction    = limited("a number from 0 to 1", func(v any) bool {
		n, ok := v.(float64)
		return ok && n >= 0 && n <= 1
	})
)

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func isInteger(value any) bool {
	n, ok := value.(float64)
	return ok && n == math.Trunc(n)
}

// scalar is any value of some types.
func scalar(expected string, fits func(any) bool) shape { return leaf(flaw.WrongType, expected, fits) }

// limited is a value out of a set or a range.
func limited(expected string, fits func(any) bool) shape {
	return leaf(flaw.WrongValue, expected, fits)
}

func leaf(key flaw.Key, expected string, fits func(any) bool) shape {
	return shape{expected: expected, check: func(w *walker, value any) {
		if !fits(value) {
			w.mismatch(key, expected, value)
		}
	}}
}

// typed is a shape that looks further only at values of one JSON type.
func typed[T any](expected string, f form, check func(*walker, T)) shape {
	return shape{expected: expected, form: f, check: func(w *walker, value any) {
		if value, ok := value.(T); ok {
			check(w, value)
			return
		}
		w.mismatch(flaw.WrongType, expected, value)
	}}
}

func enum(values ...string) shape {
	return limited(alternatives(values), func(value any) bool {
		text, ok := value.(string)
		return ok && slices.Contains(values, text)
	})
}

func arrayOf(item shape) shape {
	return typed("an array", form{words: "an array, each item: ", item: &item}, func(w *walker, items []any) {
		for i, value := range items {
			members, _ := value.(map[string]any)
			name, _ := members["name"].(string)
			w.at(step{index: i, name: name}, func() { item.check(w, value) })
		}
	})
}

func atMost(limit int, array shape) shape {
	f := form{words: fmt.Sprintf("an array of at most %d, each item: ", limit), item: array.form.item}
	return shape{expected: array.expected, form: f, check: func(w *walker, value any) {
		if items, _ := value.([]any); len(items) > limit {
			w.report(Structure, flaw.WrongValue, fmt.Sprintf("at most %d items", limit), fmt.Sprintf("has %d items", len(items)))
		}
		array.check(w, value)
	}}
}

// mapOf is an object whose member names are the server's to choose.
func mapOf(member shape) shape {
	list := func(d describer) { d.member(may("*", member)) }
	return typed("an object", form{members: list}, func(w *walker, members map[string]any) {
		for _, name := range slices.Sorted(maps.Keys(members)) {
			w.at(step{member: name, index: -1, chosen: true}, func() { member.check(w, members[name]) })
		}
	})
}

// span is a run of revisions, both ends included. An empty end is open.
type span struct{ first, last protocol.Revision }

func (s span) has(rev protocol.Revision) bool {
	return rev >= s.first && (s.last == "" || rev <= s.last)
}

// field gives a name a shape in some revisions. The name is that of a member of
// an object, of a variant of a union, or of a method.
type field struct {
	span
	name     string
	shape    shape
	required bool
	kind     Kind // of every flaw in the member, if not empty
}

func must(name string, s shape) field { return field{name: name, shape: s, required: true} }
func may(name string, s shape) field  { return field{name: name, shape: s} }
func when(name string, s shape) field { return field{name: name, shape: s} }

func (f field) since(rev protocol.Revision) field { f.first = rev; return f }
func (f field) until(rev protocol.Revision) field { f.last = rev; return f }
func (f field) onlyNovember2025() field           { return f.since(november2025).until(november2025) }
func (f field) as(kind Kind) field                { f.kind = kind; return f }

func find(fields []field, rev protocol.Revision, name string) (field, bool) {
	for _, f := range fields {
		if f.name == name && f.has(rev) {
			return f, true
		}
	}
	return field{}, false
}

// object has the given members. Any other member is fine.
func object(fields ...field) shape { return called("", fields...) }

// called is an object that goes by a noun when it lacks a member: "an image without mimeType".
func called(noun string, fields ...field) shape {
	list := func(d describer) {
		for _, f := range fields {
			d.member(f)
		}
	}
	return typed("an object", form{members: list}, func(w *walker, members map[string]any) {
		for i := range fields {
			if f := &fields[i]; f.has(w.rev) {
				f.checkIn(w, noun, members)
			}
		}
	})
}

func (f *field) checkIn(w *walker, noun string, members map[string]any) {
	before := len(w.flaws)
	switch value, present := members[f.name]; {
	case present:
		w.member(f.name, f.shape, value)
	case f.required && noun != "":
		w.report(Structure, flaw.Missing.At(step{member: f.name, index: -1}.String()), f.shape.expected, "is "+noun+" without "+f.name)
	case f.required:
		w.missing(f.name, f.shape.expected)
	}
	if f.kind != "" {
		for i := before; i < len(w.flaws); i++ {
			w.flaws[i].Kind = f.kind
		}
	}
}

// all is an object that has every one of the given object shapes.
func all(parts ...shape) shape {
	list := func(d describer) { d.inline(parts...) }
	return typed("an object", form{members: list}, func(w *walker, members map[string]any) {
		for _, part := range parts {
			part.check(w, members)
		}
	})
}

// listed is a list entry that goes by its key member, since its position changes with paging.
func listed(noun, key string, s shape) shape {
	return typed(s.expected, s.form, func(w *walker, members map[string]any) {
		name, _ := members[key].(string)
		if name == "" {
			w.as(fingerprint(members), s, members)
			return
		}
		outer := w.entry
		w.entry = entry{noun, name, len(w.path)}
		s.check(w, members)
		w.entry = outer
	})
}

// fingerprint stands in for the key that a list entry lacks. It leaves out what changes from run to run, such as a size.
func fingerprint(members tree.Object) string {
	arguments := slices.Sorted(maps.Keys(members.Object("inputSchema", "properties")))
	return flaw.Digest(append(arguments, members.Text("name"), members.Text("title"), members.Text("description"))...)
}

// union is an object whose tag member names its variant.
func union(tag string, variants ...field) shape {
	expected := func(rev protocol.Revision) string {
		var names []string
		for _, v := range variants {
			if v.has(rev) {
				names = append(names, v.name)
			}
		}
		return alternatives(names)
	}
	list := func(d describer) {
		d.member(must(tag, shape{expected: expected(d.rev)}))
		for _, v := range variants {
			if v.has(d.rev) {
				d.where(tag, "is "+strconv.Quote(v.name)).inline(v.shape)
			}
		}
	}
	return typed("an object", form{members: list}, func(w *walker, members map[string]any) {
		value, present := members[tag]
		name, _ := value.(string)
		if variant, ok := find(variants, w.rev, name); ok {
			w.as(name, variant.shape, members)
			return
		}
		if !present {
			w.missing(tag, expected(w.rev))
			return
		}
		key, got := flaw.WrongValue, "is "+describe(value)
		if later, ok := find(variants, protocol.LatestModern, name); ok {
			key = key.Of(name)
			got += fmt.Sprintf(", which %s does not have (it came in %s)", w.rev, later.first)
		}
		w.at(step{member: tag, index: -1}, func() { w.report(Structure, key, expected(w.rev), got) })
	})
}

// either is an object that has the marker member, or else the other shape. If it fits
// neither, the marker's presence tells which one the server meant.
func either(marker field, otherwise shape) shape {
	list := func(d describer) {
		if marker.has(d.rev) {
			d.where(marker.name, "stands in for the fields below").member(marker)
			d = d.where(marker.name, "is absent or wrong")
		}
		d.inline(otherwise)
	}
	return typed("an object", form{members: list}, func(w *walker, members map[string]any) {
		if _, present := members[marker.name]; !present || !marker.has(w.rev) {
			otherwise.check(w, members)
		} else if len(flawsOf(w.rev, w.root, otherwise, members)) > 0 {
			w.member(marker.name, marker.shape, members[marker.name])
		}
	})
}

// switched is an object that has the variant's shape if its tag member names the variant, or else the other shape.
func switched(tag string, variant field, otherwise shape) shape {
	list := func(d describer) {
		if variant.has(d.rev) {
			d.where(tag, "is "+strconv.Quote(variant.name)).inline(variant.shape)
			d = d.where(tag, "is not "+strconv.Quote(variant.name))
		}
		d.inline(otherwise)
	}
	return typed("an object", form{members: list}, func(w *walker, members map[string]any) {
		if variant.has(w.rev) && members[tag] == variant.name {
			variant.shape.check(w, members)
		} else {
			otherwise.check(w, members)
		}
	})
}

func oneOrMany(item shape) shape {
	many := arrayOf(item)
	f := form{words: "one, or an array, of: ", item: &item}
	return shape{expected: item.expected, form: f, check: func(w *walker, value any) {
		if is[[]any](value) {
			many.check(w, value)
		} else {
			item.check(w, value)
		}
	}}
}
