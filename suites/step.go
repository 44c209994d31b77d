package suites

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/checks"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/steps"
)

// Step is a step of your own, for the files in [Options].
type Step struct {
	// Phrase is literal text with the placeholders {string} (in double quotes), {int},
	// {json} and {text} (anything, or nothing).
	Phrase string
	// Run performs the step. An error is a finding, unless it comes from [Skip].
	// A panic gives the verdict "error".
	Run func(ctx context.Context, s *Scenario) error
}

// Skip returns the error with which a [Step] skips its scenario.
func Skip(reason string) error { return scenario.ExcusedError(reason) }

// Scenario is a [Step]'s view of the scenario that it is in. It is valid until the step returns.
type Scenario struct {
	// Args holds what stands for each placeholder of the phrase, with the saved values in it.
	Args []string
	// DocString and Table are what is written under the step.
	DocString string
	Table     [][]string
	Revision  protocol.Revision

	state   *judge.Case
	written *scenario.Written
}

// Reply is the server's response to a request. Both fields are nil if there is none.
type Reply struct {
	Result jsontext.Value
	Error  *protocol.Error
}

// Send sends a request whose params, unless nil, encode as a JSON object. The steps that follow look at its
// reply. Return the error as it is: no response came, or the step is a Given and the request failed.
func (s *Scenario) Send(method string, params any) (Reply, error) {
	var object tree.Object
	encoded, err := json.Marshal(params)
	if err == nil {
		object, err = steps.ParamsOf(encoded)
	}
	if err != nil {
		return Reply{}, sendError{fmt.Errorf("the params of %q are not a JSON object: %w", method, err)}
	}
	if err := steps.Call(s.state, s.written, method, object); err != nil {
		return Reply{}, sendError{err}
	}
	return s.LastReply(), nil
}

// LastReply returns the reply to the scenario's latest request, whichever step sent it.
func (s *Scenario) LastReply() Reply {
	response := s.state.Reply().Response
	if response == nil {
		return Reply{}
	}
	if message, err := protocol.Decode(response.Raw); err == nil {
		return Reply{Result: message.Result, Error: message.Error}
	}
	// The response is in a batch, or has a flaw that a built-in rule reports.
	if response.IsError() {
		return Reply{Error: &protocol.Error{Code: response.ErrorCode(), Message: response.Body.Text("error", "message")}}
	}
	return Reply{Result: jsontext.Value(tree.Show(response.Body.Get("result")))}
}

// State returns the scenario's T, which starts as the zero value. All its steps get the same one.
func State[T any](s *Scenario) *T { return judge.PerCase[T](s.state) }

// Cleanup has f called when the scenario ends, however it ends.
func (s *Scenario) Cleanup(f func()) { s.state.OnFinish(f) }

// Save makes value, which has to encode as JSON, the scenario's ${name}.
func (s *Scenario) Save(name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return sendError{err}
	}
	s.written.Variables[name], err = jsonmatch.Parse(text)
	return err
}

// Saved returns the scenario's ${name} as JSON, or nil.
func (s *Scenario) Saved(name string) jsontext.Value {
	if value, saved := s.written.Variables[name]; saved {
		return jsontext.Value(tree.Show(value))
	}
	return nil
}

// sendError keeps its verdict when a step returns it.
type sendError struct{ error }

func (s Step) run(c *judge.Case, w *scenario.Written) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the step %q panicked: %v", w.Text, cause)
		}
	}()
	view := &Scenario{DocString: w.Expand(w.DocString), Revision: c.Revision, state: c, written: w}
	for i, placeholder := range placeholders.FindAllString(s.Phrase, -1) {
		arg := w.Arg(i)
		if placeholder == "{json}" {
			arg, _ = w.Variables.JSON(w.Args[i]) // Arg has met any mistake
		}
		view.Args = append(view.Args, arg)
	}
	for _, row := range w.Table {
		cells := slices.Clone(row)
		for i := range cells {
			cells[i] = w.Expand(cells[i])
		}
		view.Table = append(view.Table, cells)
	}
	err = s.Run(c.Ctx, view)
	if failure, ok := errors.AsType[sendError](err); ok {
		return failure.error
	}
	if err == nil || errors.As(err, new(scenario.ExcusedError)) {
		return err
	}
	return scenario.Expected(w.Text, err.Error())
}

var placeholders = regexp.MustCompile(`\{[a-z]+\}`)

// registryWith returns the steps of users' features. One of their own replaces a built-in one with its phrase.
func registryWith(own []Step) (*scenario.Registry[*judge.Case], error) {
	var definitions []judge.Step
	for i, step := range own {
		if step.Phrase == "" || step.Run == nil {
			return nil, fmt.Errorf("the step %q needs both Phrase and Run", step.Phrase)
		}
		if slices.ContainsFunc(own[:i], func(earlier Step) bool { return earlier.Phrase == step.Phrase }) {
			return nil, fmt.Errorf("the step %q is already defined", step.Phrase)
		}
		definitions = append(definitions, judge.Step{Phrase: step.Phrase, Kind: scenario.Foreign, Traits: steps.Calling, AnyBlock: true, Bind: scenario.With(step.run)})
	}
	return checks.ForUsers(definitions), nil
}

// Phrase is a step that your own feature files may use, or a part of one.
type Phrase struct {
	// Section says which: Preconditions, Actions and Checks are steps. Requests, Variations, Subjects and Predicates are parts.
	Section    string
	Text, Help string
}

// Phrases lists them, section by section.
func Phrases() (phrases []Phrase) {
	for _, entry := range checks.Language().Glossary() {
		phrases = append(phrases, Phrase{entry.Section, entry.Phrase, entry.Help})
	}
	return phrases
}
