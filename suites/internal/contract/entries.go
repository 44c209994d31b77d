package contract

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/diff"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/compat"
)

// entryChanges have no subject yet.
func entryChanges(noun string, before, after *Entry) []Change {
	changes := slices.Concat(
		titleChanges(before.Title, after.Title),
		reworded("the description has", "$.description", string(before.Description), string(after.Description)),
		hintChanges(before.Annotations, after.Annotations), taskChanges(before.TaskSupport, after.TaskSupport),
	)
	if before.MIMEType != after.MIMEType {
		change := Change{Kind: WeakerHint, Key: flaw.Changed.At("$.mimeType"), Text: fmt.Sprintf("the media type is %q, and was %q", after.MIMEType, before.MIMEType)}
		if before.MIMEType == "" {
			change.Kind = Compatible
		}
		changes = append(changes, change)
	}
	if after.HasView && !before.HasView {
		changes = append(changes, Change{Kind: Compatible, Key: flaw.Key{Path: "$._meta.ui"}, Text: "the view is new"})
	} else if before.HasView && !after.HasView {
		changes = append(changes, Change{Kind: WeakerHint, Key: flaw.Gone.At("$._meta.ui"), Text: "the view is gone"})
	}
	if noun == "prompt" || !bytes.Equal(before.Input, after.Input) {
		changes = append(changes, input.changes(before.inputSchema(), after.inputSchema())...)
	}
	switch {
	case bytes.Equal(before.Output, after.Output):
	case before.Output == nil:
		changes = append(changes, Change{Kind: Compatible, Key: flaw.Key{Path: "$.outputSchema"}, Text: "the outputSchema is new"})
	case after.Output == nil:
		changes = append(changes, Change{Kind: WiderOutput, Key: flaw.Gone.At("$.outputSchema"), Text: "the outputSchema is gone"})
	default:
		changes = append(changes, output.changes(parse(before.Output), parse(after.Output))...)
	}
	return changes
}

func parse(schema jsontext.Value) tree.Object {
	value, _ := jsonmatch.Parse(schema) // it has been read as JSON before, or is absent
	return tree.AsObject(value)
}

// inputSchema writes the arguments of a prompt as one too.
func (e *Entry) inputSchema() tree.Object {
	if e.Input != nil {
		return parse(e.Input)
	}
	members, required := map[string]any{}, []any{}
	for _, name := range slices.Sorted(maps.Keys(e.Arguments)) {
		argument := e.Arguments[name]
		members[name] = map[string]any{"type": "string", "title": argument.Title, "description": string(argument.Description)}
		if argument.Required {
			required = append(required, name)
		}
	}
	return tree.Object{"type": "object", "properties": members, "required": required}
}

// side is one of a tool's two schemas.
type side struct {
	direction compat.Direction
	// root starts the paths of its findings. whole names its value, and part a place in that.
	root, whole, part string
	breaking          Kind
	code              flaw.Key
}

var (
	input  = side{compat.Input, "$.arguments", "the input", "the argument", NarrowerInput, flaw.Narrower}
	output = side{compat.Output, "$.structuredContent", "the output", "the output", WiderOutput, flaw.Wider}
)

func (s side) changes(before, after tree.Object) (changes []Change) {
	for _, c := range compat.Compare(before, after, s.direction) {
		place := s.whole
		if c.Path != "" {
			place = fmt.Sprintf("%s %q", s.part, strings.TrimPrefix(c.Path, "."))
		}
		// A baseline that excuses one change must not excuse the next at that place.
		detail := c.Keyword + "-" + flaw.Digest(c.Text)
		change := Change{Kind: s.breaking, Key: s.code.Of(detail), Text: place + " " + c.Text, Witness: c.Witness}
		switch {
		case c.Effect == compat.Reworded:
			change = rewording(fmt.Sprintf("the %s of %s has", c.Keyword, place), c.Before, c.After)
			change.Key = flaw.Changed.Of(c.Keyword + "-" + flaw.Digest(c.After))
		case c.Effect == compat.Compatible:
			change.Kind = Compatible
		case c.Effect == compat.Undecided:
			change.Kind, change.Key = Undecided, flaw.Undecided.Of(detail)
		case c.Keyword == compat.Gone:
			change.Key = flaw.Gone
		case c.Keyword == compat.Renamed:
			change.Key = flaw.Renamed
		case c.Keyword == compat.Required:
			change.Key = s.code.Of(c.Keyword)
		}
		change.Key.Path = s.root + c.Path
		changes = append(changes, change)
	}
	return changes
}

func titleChanges(before, after string) []Change {
	if before == "" && after != "" {
		return []Change{{Kind: Compatible, Key: flaw.Key{Path: "$.title"}, Text: fmt.Sprintf("the title %q is new", after)}}
	}
	return reworded("the title has", "$.title", before, after)
}

// reworded takes what has changed with its verb, as in "the title has".
func reworded(what, path, before, after string) []Change {
	if compat.SameWords(before, after) {
		return nil
	}
	change := rewording(what, before, after)
	change.Key = flaw.Changed.Of(flaw.Digest(after)).At(path)
	return []Change{change}
}

func rewording(what, before, after string) Change {
	lines := slices.Collect(strings.Lines(string(diff.Diff("", sentences(before), "", sentences(after)))))
	var shown strings.Builder
	const header = 4 // lines: the command, both names, and the start of the first hunk
	for _, line := range lines[min(header, len(lines)):] {
		if strings.HasPrefix(line, "@@") {
			line = " …\n"
		}
		shown.WriteString(line[:1] + " " + line[1:])
	}
	return Change{Kind: Rewording, Text: what + " changed", Diff: shown.String()}
}

var sentenceEnd = regexp.MustCompile(`([.!?]) +(\p{Lu})`)

// sentences gives each a line of its own, since a long description is often one line.
func sentences(text string) (lines []byte) {
	for line := range strings.Lines(sentenceEnd.ReplaceAllString(text, "$1\n$2")) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(append(lines, line...), '\n')
		}
	}
	return lines
}

// hintChanges compares what hosts take the hints to mean, with their defaults.
func hintChanges(before, after Hints) (changes []Change) {
	is := func(hint *bool, byDefault bool) bool { return *cmp.Or(hint, &byDefault) }
	readOnly := func(h Hints) bool { return is(h.ReadOnly, false) }
	for _, promise := range []struct {
		hint         string
		holds        func(Hints) bool
		kind         Kind
		lost, gained string
	}{
		{"readOnlyHint", readOnly, LessSafe, "is no longer read-only", "is now read-only"},
		{"destructiveHint", func(h Hints) bool { return readOnly(h) || !is(h.Destructive, true) }, LessSafe, "is now destructive", "is no longer destructive"},
		{"idempotentHint", func(h Hints) bool { return readOnly(h) || is(h.Idempotent, false) }, WeakerHint, "is no longer idempotent", "is now idempotent"},
		{"openWorldHint", func(h Hints) bool { return !is(h.OpenWorld, true) }, WeakerHint, "may now reach other systems", "no longer reaches other systems"},
	} {
		implied := readOnly(before) != readOnly(after) && (promise.hint == "destructiveHint" || promise.hint == "idempotentHint")
		if promise.holds(before) == promise.holds(after) || implied {
			continue
		}
		change := Change{Kind: promise.kind, Key: flaw.Changed.At("$.annotations." + promise.hint), Text: "the tool " + promise.lost}
		if promise.holds(after) {
			change.Kind, change.Text = Compatible, "the tool "+promise.gained
		}
		changes = append(changes, change)
	}
	return changes
}

func taskChanges(before, after string) []Change {
	change := Change{Kind: NarrowerInput, Key: flaw.Narrower.At("$.execution.taskSupport")}
	switch {
	case before == after:
		return nil
	case after == "required":
		change.Text = "the tool now has to be called as a task"
	case after == "":
		change.Text = "the tool can no longer be called as a task"
	default:
		change.Kind, change.Text = Compatible, "the tool can now be called with a task or without"
	}
	return []Change{change}
}
