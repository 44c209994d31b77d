// Package tree reads JSON whose shape cannot be trusted. Every accessor returns a zero
// value where the path is missing or leads to another type.
package tree

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Object is a JSON object. Its members are map[string]any, []any, string, float64, bool or nil.
type Object map[string]any

// Parse decodes JSON text.
func Parse(text []byte) (value any, err error) {
	err = protocol.Unmarshal(text, &value)
	return value, err
}

// AsObject returns value if it is an object, and otherwise nil.
func AsObject(value any) Object {
	switch object := value.(type) {
	case Object:
		return object
	case map[string]any:
		return object
	}
	return nil
}

// Lookup returns the value at path, and whether there is one. It may be null.
func (o Object) Lookup(path ...string) (value any, found bool) {
	for _, name := range path {
		if value, found = o[name]; !found {
			return nil, false
		}
		o = AsObject(value)
	}
	return value, found
}

// Has reports whether there is a value at path, null included.
func (o Object) Has(path ...string) bool {
	_, found := o.Lookup(path...)
	return found
}

// Get returns the value at path.
func (o Object) Get(path ...string) any {
	value, _ := o.Lookup(path...)
	return value
}

// Object returns the object at path.
func (o Object) Object(path ...string) Object { return AsObject(o.Get(path...)) }

// Text returns the string at path.
func (o Object) Text(path ...string) string {
	text, _ := o.Get(path...).(string)
	return text
}

// LookupText returns the string at path, and whether there is one. It may be empty.
func (o Object) LookupText(path ...string) (text string, found bool) {
	text, found = o.Get(path...).(string)
	return text, found
}

// Array returns the array at path.
func (o Object) Array(path ...string) []any {
	array, _ := o.Get(path...).([]any)
	return array
}

// Objects returns the objects in the array at path.
func (o Object) Objects(path ...string) (objects []Object) {
	for _, item := range o.Array(path...) {
		if object := AsObject(item); object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

// Declares reports whether the dotted path holds a value other than null and false,
// which is how a capability is declared.
func (o Object) Declares(dottedPath string) bool {
	value := o.Get(strings.Split(dottedPath, ".")...)
	return value != nil && value != any(false)
}

// Describe returns the value at path as JSON, or "none".
func (o Object) Describe(path ...string) string {
	if value, found := o.Lookup(path...); found {
		return Show(value)
	}
	return "none"
}

// IsInteger reports whether value is a whole number.
func IsInteger(value any) bool {
	number, ok := value.(float64)
	return ok && number == math.Trunc(number)
}

// Show returns value as JSON with its keys in order. It is not shortened:
// that has to wait until secrets are redacted.
func Show(value any) string {
	text, err := protocol.Marshal(value)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// With returns a copy of o with one member set.
func (o Object) With(name string, value any) Object {
	copied := make(Object, len(o)+1)
	maps.Copy(copied, o)
	copied[name] = value
	return copied
}

// Rewrite returns a copy of value in which name has replaced each member's name, and leaf all that is no object or array.
// Of two members that end up with one name, the later in order stays.
func Rewrite(value any, name func(string) string, leaf func(any) any) any {
	switch value := value.(type) {
	case map[string]any:
		members := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			members[name(key)] = Rewrite(value[key], name, leaf)
		}
		return members
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = Rewrite(item, name, leaf)
		}
		return items
	}
	return leaf(value)
}
