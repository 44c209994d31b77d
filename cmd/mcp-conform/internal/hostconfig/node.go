package hostconfig

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/mcpconform/mcp-conform/internal/loosejson"
)

// node is a value in a JSON file, which is decoded only if it matters: hosts keep much else there.
// The zero node is one that is absent.
type node struct {
	value *hujson.Value
	// keys lead to it from the top, and offset is that of the last of them.
	keys   []string
	offset int
}

func (n node) name() string { return n.keys[len(n.keys)-1] }

// members returns those of an object in order. Of two with one name the later counts, as in JavaScript.
func (n node) members() (members []node) {
	if n.value == nil {
		return nil
	}
	object, isObject := n.value.Value.(*hujson.Object)
	if !isObject {
		return nil
	}
	places := map[string]int{}
	for i := range object.Members {
		member := &object.Members[i]
		name := member.Name.Value.(hujson.Literal).String()
		child := node{&member.Value, append(slices.Clip(n.keys), name), member.Name.StartOffset}
		if at, repeated := places[name]; repeated {
			members[at] = child
		} else {
			places[name], members = len(members), append(members, child)
		}
	}
	return members
}

func (n node) get(name string) node {
	for _, member := range n.members() {
		if member.name() == name {
			return member
		}
	}
	return node{}
}

func (n node) hasAny(names []string) bool {
	return slices.ContainsFunc(n.members(), func(member node) bool { return slices.Contains(names, member.name()) })
}

// decode leaves into as it is, if the node is absent.
func (n node) decode(into any) *typeError {
	if n.value == nil {
		return nil
	}
	failure := decode(hujson.Value{Value: n.value.Value}.Pack(), n.keys, into)
	if failure != nil {
		failure.offset += n.value.StartOffset
	}
	return failure
}

// typeError is a value of the wrong type. It names the key, and not the value, which may be a secret.
type typeError struct {
	offset int
	cause  string
}

func decode(text []byte, keys []string, into any) *typeError {
	err := json.Unmarshal(text, into, loosejson.Syntax)
	if err == nil {
		return nil
	}
	failure, ok := errors.AsType[*json.SemanticError](err)
	if !ok || failure.GoType == nil {
		return &typeError{cause: fmt.Sprintf("%q cannot be read", strings.Join(keys, "."))}
	}
	found := map[jsontext.Kind]string{'"': "text", '0': "a number", '[': "a list", '{': "an object", 't': "true", 'f': "false"}[failure.JSONKind]
	key := strings.Join(slices.AppendSeq(slices.Clip(keys), failure.JSONPointer.Tokens()), ".")
	return &typeError{int(failure.ByteOffset), fmt.Sprintf("%q has to be %s, not %s", key, wanted(failure.GoType), found)}
}

func wanted(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return wanted(t.Elem())
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	default:
		return "text"
	}
}
