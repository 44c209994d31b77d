package suites

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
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
func Skip(reason string) error { return steps.ExcusedError(reason) }

// Scenario is a [Step]'s view of the scenario that it is in. It is valid until the step returns.
type Scenario struct {
	// Args holds what stands for each placeholder of the phrase.
	Args []string
	// DocString and Table are what is written under the step.
	DocString string
	Table     [][]string
	Revision  protocol.Revision

	scene *steps.Scene
}

// Reply is the server's response to a request. Both fields are nil if there is none.
type Reply struct {
	Result jsontext.Value
	Error  *protocol.Error
}

// Send sends a request whose params, unless nil, encode as a JSON object. The steps that follow look at its
// reply. Return the error as it is: no response came, or the step is a Given and the request failed.
func (s *Scenario) Send(method string, params any) (Reply, error) {
	// Members stay JSON text, so that no number is rounded. Those that headers repeat have to be readable.
	var members map[string]jsontext.Value
	encoded, err := json.Marshal(params)
	if err == nil {
		err = protocol.Unmarshal(encoded, &members)
	}
	if err != nil {
		return Reply{}, sendError{fmt.Errorf("the params of %q are not a JSON object: %w", method, err)}
	}
	object := tree.Object{}
	for name, value := range members {
		if object[name] = value; value.Kind() == '"' || name == "_meta" {
			object[name], _ = tree.Parse(value) // it has just been encoded
		}
	}
	if err := s.scene.Request(method, object); err != nil {
		return Reply{}, sendError{err}
	}
	return s.LastReply(), nil
}

// LastReply returns the reply to the scenario's latest request, whichever step sent it.
func (s *Scenario) LastReply() Reply {
	response := s.scene.Reply().Response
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

// sendError keeps its verdict when a step returns it.
type sendError struct{ error }

func (s Step) compile(written steps.Written) (steps.Action, error) {
	return func(scene *steps.Scene) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the step %q panicked: %v", written.Text, cause)
			}
		}()
		err = s.Run(scene.Context(), &Scenario{Args: written.Args, DocString: written.DocString, Table: written.Table, Revision: scene.Revision, scene: scene})
		if failure, ok := errors.AsType[sendError](err); ok {
			return failure.error
		}
		if err == nil || errors.As(err, new(steps.ExcusedError)) {
			return err
		}
		return scenario.Expected(written.Text, err.Error())
	}, nil
}

func phrasebook(extra []Step) (*steps.Phrasebook, error) {
	var phrases []steps.Phrase
	for _, step := range extra {
		if step.Phrase == "" || step.Run == nil {
			return nil, fmt.Errorf("the step %q needs both Phrase and Run", step.Phrase)
		}
		phrases = append(phrases, steps.Phrase{Text: step.Phrase, Compile: step.compile})
	}
	return steps.NewPhrasebook(phrases)
}

// Phrase describes a built-in step that your own feature files may use.
type Phrase struct {
	Text string
	// Help is empty for the steps that were made for the built-in rules.
	Help string
	// Section is the heading under which a list of the steps shows this one.
	Section string
}

// Phrases lists the built-in steps, first those for a server's own behaviour.
func Phrases() (phrases []Phrase) {
	book, _ := steps.NewPhrasebook(nil) // only extra steps can be wrong
	for _, phrase := range book.Phrases {
		phrases = append(phrases, Phrase{Text: phrase.Text, Help: phrase.Help})
	}
	for _, definition := range book.Protocol {
		phrases = append(phrases, Phrase{Text: definition.Phrase})
	}
	return phrases
}
