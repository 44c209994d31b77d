package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
)

// Written is a step as it stands in a feature. Its accessors put the saved values in, and
// remember the first mistake that they meet, which refuses the step.
type Written struct {
	features.Step
	// Args holds what stands for each placeholder, as written.
	Args []string
	// Variables are the values that the scenario has saved so far.
	Variables jsonmatch.Variables

	traits  Traits
	phrases []string
	saves   []string
	mistake error
}

// Include adds the traits of a phrase that is a part of the step.
func (w *Written) Include(phrase string, traits Traits) {
	w.phrases, w.traits.Phase = append(w.phrases, phrase), max(w.traits.Phase, traits.Phase)
	w.traits.Needs, w.traits.Gives = append(w.traits.Needs, traits.Needs...), append(w.traits.Gives, traits.Gives...)
}

// Need adds to what the step needs.
func (w *Written) Need(facts ...Fact) { w.traits.Needs = append(w.traits.Needs, facts...) }

// Give adds to what the step gives.
func (w *Written) Give(facts ...Fact) { w.traits.Gives = append(w.traits.Gives, facts...) }

// Saves says that the step will put name into Variables.
func (w *Written) Saves(name string) {
	if w.saves = append(w.saves, name); !jsonmatch.IsName(name) {
		w.note(fmt.Errorf("%q cannot be a name: use letters, digits, - and _", name))
	}
}

func (w *Written) note(mistake error) { w.mistake = cmp.Or(w.mistake, mistake) }

// Expand returns text with the saved values in it.
func (w *Written) Expand(text string) string {
	expanded, err := w.Variables.Text(text, jsonmatch.Verbatim)
	w.note(err)
	return expanded
}

// Arg returns an argument as text.
func (w *Written) Arg(i int) string { return w.Expand(w.Args[i]) }

// Int returns an argument that stands for {int}.
func (w *Written) Int(i int) int {
	number, err := strconv.Atoi(w.Args[i])
	if err != nil {
		w.note(fmt.Errorf("%.40s is too large a number", w.Args[i]))
	}
	return number
}

// Last returns the doc string, or else the last argument, as written.
func (w *Written) Last() string {
	switch {
	case w.Table != nil:
		w.note(errors.New("the step takes a doc string, and no table"))
		return ""
	case w.DocString != "":
		return w.DocString
	}
	return w.Args[len(w.Args)-1]
}

// JSON is [ReadJSON] with the scenario's variables. It returns nil for a mistake.
func (w *Written) JSON(text string) jsontext.Value {
	value, err := ReadJSON(text, w.Variables)
	w.note(err)
	return value
}

// ReadJSON returns the JSON in a step, with the saved values in it. It stays text, so that no number changes.
func ReadJSON(text string, variables jsonmatch.Variables) (jsontext.Value, error) {
	text, err := variables.JSON(text)
	if err != nil {
		return nil, err
	}
	in := jsontext.NewDecoder(strings.NewReader(text))
	value, err := in.ReadValue()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if strings.HasPrefix(text[min(len(text), int(syntax.ByteOffset)):], "${") {
			return nil, fmt.Errorf("no earlier step saves the name in %.40s", strings.SplitAfter(text[syntax.ByteOffset:], "}")[0])
		}
		return nil, fmt.Errorf("the step's JSON is wrong after %d bytes: %w", syntax.ByteOffset, syntax.Err)
	}
	if err != nil {
		return nil, errors.New("the step's JSON is empty")
	}
	if strings.TrimSpace(text[in.InputOffset():]) != "" {
		return nil, ErrUndefined // words follow the JSON
	}
	return value.Clone(), nil
}
