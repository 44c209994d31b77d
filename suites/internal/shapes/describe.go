package shapes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Description lists the fields of an object in one revision. Any other member is fine.
type Description struct {
	// Name is the same in every revision, and no other description has it.
	Name   string
	Fields []Field
}

// Field is a member of a described object, at any depth.
type Field struct {
	// Path is such as "arguments[].name". A * stands for a name of the server's choice.
	Path string
	// Type is in words, such as "a string". If Object is set, its name completes them.
	Type   string
	Object *Description
	// Required holds wherever the object around the field is present.
	Required bool
	// When is the condition under which the field is checked, if it has one.
	When string
}

// DescribeResult returns what may complete a request, or nil if the revision has no such method.
func DescribeResult(rev protocol.Revision, method string) []Description {
	body, defined := find(results, rev, method)
	if !defined {
		return nil
	}
	found := []Description{describeObject(rev, "Result of "+method, all(anyResult, body.shape))}
	if method == protocol.MethodCallTool && rev == november2025 {
		found = append(found, describeObject(rev, "Result of a call that runs as a task", all(anyResult, taskCreated)))
	}
	return found
}

// DescribeInputRequired returns the result that asks for input, or nil if the revision has none.
func DescribeInputRequired(rev protocol.Revision) []Description {
	if !rev.Modern() {
		return nil
	}
	return []Description{describeObject(rev, "Result that asks for input", all(anyResult, inputRequired))}
}

// DescribeErrorData returns the members of an error with that code, or nil if it has no prescribed data.
func DescribeErrorData(rev protocol.Revision, code int) []Description {
	member, defined := errorData[code]
	if !defined || !member.has(rev) {
		return nil
	}
	return []Description{describeObject(rev, "Error "+strconv.Itoa(code), object(member))}
}

// DescribeMessages returns each request and notification that a server may send.
func DescribeMessages(rev protocol.Revision) (found []Description) {
	for _, message := range slices.Concat(requests, notifications) {
		if message.has(rev) {
			found = append(found, describeObject(rev, "Message "+message.name, embedded(message).shape))
		}
	}
	return found
}

// form is what a shape tells a reader. Each function that builds a check builds its form
// from the same arguments, so that the two agree. The zero value tells only shape.expected.
type form struct {
	// name makes an object a description of its own, which others refer to.
	name string
	// words replace shape.expected.
	words string
	// item is what an array holds.
	item *shape
	// members lists the fields of an object.
	members func(describer)
}

// named is an object that is described once, however many others hold it.
func named(name string, s shape) shape {
	s.form.name = name
	return s
}

// describer adds the fields of the object at path to a description.
type describer struct {
	rev        protocol.Revision
	path, when string
	into       *Description
}

func describeObject(rev protocol.Revision, name string, s shape) Description {
	description := Description{Name: name}
	describer{rev: rev, into: &description}.inline(s)
	return description
}

// inline adds the members of each shape as the object's own.
func (d describer) inline(parts ...shape) {
	for _, part := range parts {
		if part.form.members != nil {
			part.form.members(d)
		}
	}
}

// member adds f and, unless its shape has a name, all that it holds.
func (d describer) member(f field) {
	if !f.has(d.rev) {
		return
	}
	d.path = d.pathOf(f.name)
	added, s := Field{Path: d.path, Required: f.required, When: d.when}, f.shape
	for ; s.form.item != nil; s = *s.form.item {
		added.Type += s.form.words
		d.path += "[]"
	}
	if s.form.name != "" {
		if nested := describeObject(d.rev, s.form.name, s); len(nested.Fields) > 0 {
			added.Object = &nested
			d.add(added)
			return
		}
	}
	added.Type += cmp.Or(s.form.words, s.expected)
	d.add(added)
	d.inline(s)
}

// add lists a named member once, though several parts of its object may speak of it.
func (d describer) add(added Field) {
	i := slices.IndexFunc(d.into.Fields, func(f Field) bool { return f.Path == added.Path && f.When == added.When })
	if i < 0 || strings.HasSuffix(added.Path, "*") {
		d.into.Fields = append(d.into.Fields, added)
	} else if added.Required {
		d.into.Fields[i].Required = true
	}
}

func (d describer) pathOf(member string) string {
	if member == "*" || plainMember.MatchString(member) {
		return strings.TrimPrefix(d.path+"."+member, ".")
	}
	return d.path + step{member: member, index: -1}.String()
}

// where returns a describer for the fields that are checked only if a member is as the predicate says.
func (d describer) where(member, predicate string) describer {
	d.when = strings.TrimPrefix(d.when+" and "+d.pathOf(member)+" "+predicate, " and ")
	return d
}
