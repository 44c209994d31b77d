package shapes

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
)

const (
	maxFlaws = 2000 // per value: several for each entry of a long list

	// How many characters of a server's text are repeated.
	maxValueLength = 60
	maxNameLength  = 200
)

// step leads from a value to a member, or to an item if index is not negative.
type step struct {
	member string
	index  int
}

// entry is the list entry being walked. Paths inside it start at depth.
type entry struct {
	noun, name string
	depth      int
}

// walker visits one value. It words nothing until it meets a flaw.
type walker struct {
	rev   protocol.Revision
	path  []step
	entry entry
	flaws []Flaw
}

func flawsOf(rev protocol.Revision, s shape, value any) []Flaw {
	w := walker{rev: rev}
	s.check(&w, value)
	return w.flaws
}

func (w *walker) full() bool { return len(w.flaws) >= maxFlaws }

// at runs visit one step further down.
func (w *walker) at(next step, visit func()) {
	if w.full() {
		return
	}
	w.path = append(w.path, next)
	visit()
	w.path = w.path[:len(w.path)-1]
}

func (w *walker) member(name string, s shape, value any) {
	w.at(step{name, -1}, func() { s.check(w, value) })
}

// report records a flaw of the current value; predicate continues a sentence that its path begins.
func (w *walker) report(kind Kind, expected, predicate string) {
	if w.full() {
		return
	}
	flaw := Flaw{Kind: kind, Expected: expected, Got: w.where() + " " + predicate}
	if w.entry.noun != "" {
		flaw.Entry = w.entry.noun + " " + quote(w.entry.name, maxNameLength)
	}
	w.flaws = append(w.flaws, flaw)
}

func (w *walker) mismatch(expected string, value any) {
	w.report(Structure, expected, "is "+describe(value))
}

func (w *walker) missing(name, expected string) {
	w.at(step{name, -1}, func() { w.report(Structure, expected, "is missing") })
}

var plainMember = regexp.MustCompile(`^[A-Za-z_$][\w$-]{0,63}$`)

func (w *walker) where() string {
	var path strings.Builder
	for _, s := range w.path[w.entry.depth:] {
		switch {
		case s.index >= 0:
			fmt.Fprintf(&path, "[%d]", s.index)
		case plainMember.MatchString(s.member):
			path.WriteString("." + s.member)
		default:
			path.WriteString("[" + quote(s.member, maxNameLength) + "]")
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

func describe(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case string:
		return quote(value, maxValueLength)
	case float64:
		return strconv.FormatFloat(value, 'g', 16, 64)
	case []any:
		return "an array"
	case map[string]any:
		return "an object"
	default:
		return fmt.Sprint(value)
	}
}

// quote makes a server's text short and safe to print.
func quote(text string, limit int) string {
	for offset := range text {
		if limit == 0 {
			return strconv.Quote(text[:offset] + "…")
		}
		limit--
	}
	return strconv.Quote(text)
}

// alternatives words a choice: `"a", "b" or "c"`.
func alternatives(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = strconv.Quote(value)
	}
	last := len(quoted) - 1
	if last == 0 {
		return quoted[0]
	}
	return strings.Join(quoted[:last], ", ") + " or " + quoted[last]
}
