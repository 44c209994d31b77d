package traffic

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/loosejson"
)

// Withheld stands for a text that an outline leaves out.
const Withheld = "[withheld]"

var (
	// containers are the members whose own members the protocol defines. "" is a message.
	containers = []string{
		"", "result", "params", "error", "_meta", "content", "contents", "messages", "resource", "annotations",
		"completion", "ref", "task", "tasks", "taskIds", "notifications",
	}
	// labels are the members that steer the protocol, and say nothing of a tool's own.
	labels = []string{
		"jsonrpc", "id", "method", "code", "type", "mimeType", "role", "audience", "priority", "level", "mode", "action", "stopReason", "maxTokens",
		"resultType", "ttlMs", "cacheScope", "total", "size", "progress", "progressToken", "requestId", "cursor", "nextCursor",
		"taskId", "status", "ttl", "pollInterval", "pollIntervalMs", "taskIds", "createdAt", "lastUpdatedAt",
	}
)

// Outline returns a message with its structure and labels, and without what it says.
// Text that is not JSON ends with the reason.
func Outline(text []byte) string { return outline("", text) }

// outline is Outline for the value of the named member.
func outline(name string, text []byte) string {
	o := outliner{in: jsontext.NewDecoder(bytes.NewBuffer(text), loosejson.Syntax)}
	if syntax, broken := errors.AsType[*jsontext.SyntacticError](o.value("", name)); broken {
		o.out.WriteString("… (" + syntax.Err.Error() + ")")
	}
	return o.out.String()
}

type outliner struct {
	in  *jsontext.Decoder
	out strings.Builder
}

func (o *outliner) value(parent, name string) error {
	kind := o.in.PeekKind()
	isRequests := name == "inputRequests" || name == "inputResponses"
	if (kind == '{' || kind == '[') && (slices.Contains(containers, name) || isRequests || parent == "inputRequests") {
		return o.container(kind, parent, name)
	}
	value, err := o.in.ReadValue()
	if err != nil {
		return err
	}
	isSubject := (name == "name" || name == "uri") && (parent == "params" || parent == "ref")
	isLabel := slices.Contains(labels, name) && kind != '{' && kind != '[' || parent == "_meta" && strings.HasPrefix(name, "io.modelcontextprotocol/")
	switch isEmpty := len(value) == 2 && kind != '0'; {
	case isSubject, isLabel, isEmpty, kind == 'n', kind == 't', kind == 'f':
		o.out.Write(value[:min(len(value), ReadAhead)])
	case kind == '"':
		o.out.WriteString(`"` + Withheld + `"`)
	default:
		o.out.WriteString(map[jsontext.Kind]string{'{': `"[object withheld]"`, '[': `"[array withheld]"`, '0': `"[number withheld]"`}[kind])
	}
	return nil
}

func (o *outliner) container(kind jsontext.Kind, parent, name string) error {
	for first := true; ; first = false {
		if o.out.Len() > ReadAhead {
			return errors.New("enough for any report")
		}
		if next := o.in.PeekKind(); first || next == '}' || next == ']' {
			token, err := o.in.ReadToken()
			if err != nil {
				return err
			}
			if o.out.WriteString(token.String()); !first {
				return nil
			}
			continue
		}
		if _, count := o.in.StackIndex(o.in.StackDepth()); count > 0 {
			o.out.WriteByte(',')
		}
		memberOf, member := parent, name // an item goes by the name of its array
		if kind == '{' {
			quoted, err := o.in.ReadValue()
			if err != nil {
				return err
			}
			o.out.WriteString(string(quoted) + ":")
			memberOf, member = name, string(quoted[1:len(quoted)-1])
		}
		if err := o.value(memberOf, member); err != nil {
			return err
		}
	}
}
