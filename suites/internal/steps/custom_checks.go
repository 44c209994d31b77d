package steps

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

func checkPhrases() []Phrase {
	equal := func(text, wanted string) bool { return text == wanted }
	lacks := func(text, unwanted string) bool { return !strings.Contains(text, unwanted) }
	return []Phrase{
		{"the call succeeds", "The latest request got a result without isError.", onReply(func(s *Scene, _ []string) error {
			return s.expect(completes(s.reply), "success")
		})},
		{"the call fails", "It got a protocol error, or a result with isError.", onReply(func(s *Scene, _ []string) error {
			return s.expect(s.failed(), "an error")
		})},
		{"the call fails with isError", "It got a result with isError.", onReply(func(s *Scene, _ []string) error {
			return s.expect(s.reply.IsToolError(), `a result with "isError": true`)
		})},
		{"the call fails with the error {int}", "It got a protocol error with that code.", onReply(func(s *Scene, args []string) error {
			return s.expect(s.reply.Response.HasErrorCode() && strconv.Itoa(s.reply.ErrorCode()) == args[0], "error "+args[0])
		})},
		{`the error contains "{text}"`, "The call failed in either way, and its message or text contains this.", onReply(func(s *Scene, args []string) error {
			says := s.failed() && strings.Contains(s.reply.Response.Body.Text("error", "message")+textOf(s.reply.Result()), args[0])
			return s.expect(says, fmt.Sprintf("an error that contains %q", args[0]))
		})},
		{`the text is "{text}"`, "The call succeeded with this text. Several blocks are joined by line breaks.", textCheck("the text", equal)},
		{"the text is:", "The same, with a doc string.", textCheck("the text", equal)},
		{`the text contains "{text}"`, "Case matters. Quotes inside need no escape.", textCheck("a text that contains", strings.Contains)},
		{`the text does not contain "{text}"`, "The opposite.", textCheck("a text without", lacks)},
		{`the text matches "{text}"`, "A regular expression (RE2) matches some part of it.", textMatches},
		{"the value at {string} is {json}", `The call succeeded with this at a path in its result, such as "$.structuredContent.items[0]".`, valueIs},
		{"the value at {string} is:", "The same, with a doc string.", valueIs},
		{"the value at {string} fits the schema {json}", "It is valid by that JSON Schema.", valueFits},
		{"the value at {string} fits the schema:", "The same, with a doc string.", valueFits},
		{"the server reported progress", "The latest call brought a progress notification.", onReply(func(s *Scene, _ []string) error { return s.progressed(1) })},
		{"the server reported progress at least {int} times", "It brought that many, or more.", func(step Written) (Action, error) {
			least, err := strconv.Atoi(step.Args[0])
			return afterReply(func(s *Scene) error { return s.progressed(least) }), err
		}},
	}
}

func afterReply(check Action) Action {
	return func(s *Scene) error {
		if s.reply.Exchange == nil {
			return errors.New("the scenario has sent nothing that this step could look at")
		}
		return check(s)
	}
}

func onReply(check func(s *Scene, args []string) error) func(Written) (Action, error) {
	return func(step Written) (Action, error) {
		return afterReply(func(s *Scene) error { return check(s, step.Args) }), nil
	}
}

// onSuccess keeps an error message that happens to hold the wanted words from passing.
func onSuccess(check func(result tree.Object) error) Action {
	return afterReply(func(s *Scene) error {
		if err := s.expect(completes(s.reply), "success"); err != nil {
			return err
		}
		return check(s.reply.Result())
	})
}

func (s *Scene) failed() bool {
	return s.reply.Response != nil && s.reply.Response.IsError() || s.reply.IsToolError()
}

// textOf joins the texts of a tool's result, a resource, a prompt or a sampling request.
func textOf(holder tree.Object) string {
	blocks := slices.Concat(holder.Objects("content"), holder.Objects("contents"))
	for _, message := range holder.Objects("messages") {
		blocks = append(append(blocks, message.Object("content")), message.Objects("content")...)
	}
	var texts []string
	for _, block := range blocks {
		if embedded := block.Object("resource"); embedded != nil {
			block = embedded
		}
		if text, ok := block.Get("text").(string); ok {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func textCheck(expected string, holds func(text, wanted string) bool) func(Written) (Action, error) {
	return func(step Written) (Action, error) {
		wanted, err := step.value()
		return onSuccess(func(result tree.Object) error {
			if text := textOf(result); !holds(text, wanted) {
				return scenario.Found(flaw.WrongValue, fmt.Sprintf("%s %q", expected, wanted), strconv.Quote(text))
			}
			return nil
		}), err
	}
}

func textMatches(step Written) (Action, error) {
	pattern, err := regexp.Compile(step.Args[0])
	if err != nil {
		return nil, err
	}
	return textCheck("a text that matches", func(text, _ string) bool { return pattern.MatchString(text) })(step)
}

func valueIs(step Written) (Action, error) {
	wanted, err := step.value()
	if err != nil {
		return nil, err
	}
	check, err := valueCheck(step.Args[0], wanted)
	return onSuccess(check), err
}

func valueCheck(at, text string) (func(tree.Object) error, error) {
	wanted, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	return checkAt(at, tree.Show(wanted), func(value any) ([]schemas.Problem, error) {
		if reflect.DeepEqual(value, wanted) {
			return nil, nil
		}
		return []schemas.Problem{{Key: flaw.WrongValue.At("$"), Text: tree.Show(value)}}, nil
	})
}

// checkAt returns a check of the value at a path. problemsOf describes a value that will not do.
func checkAt(at, expected string, problemsOf func(value any) ([]schemas.Problem, error)) (func(tree.Object) error, error) {
	path, err := tree.ParsePath(at)
	return func(root tree.Object) error {
		value, found := path.In(map[string]any(root))
		if !found {
			return scenario.Found(flaw.Missing.At(at), expected+" at "+at, "nothing there: "+whereItEnds(path, root))
		}
		problems, err := problemsOf(value)
		if problems == nil {
			return err
		}
		var broken scenario.BrokenError
		for _, problem := range problems {
			broken = append(broken, scenario.Finding(under(at, problem), expected+" at "+at, problem.Text))
		}
		return broken
	}, err
}

// whereItEnds says what the last value on a path has, by names alone: its content is not what is wrong.
func whereItEnds(path tree.Path, root tree.Object) string {
	for {
		path = path[:len(path)-1]
		switch value, found := path.In(map[string]any(root)); {
		case !found:
		case tree.AsObject(value) != nil:
			return fmt.Sprintf("%s has the members %s", path, tree.Show(slices.Sorted(maps.Keys(tree.AsObject(value)))))
		default:
			if items, isArray := value.([]any); isArray {
				return fmt.Sprintf("%s has the length %d", path, len(items))
			}
			return path.String() + " is no object or array"
		}
	}
}

func valueFits(step Written) (Action, error) {
	text, err := step.value()
	if err != nil {
		return nil, err
	}
	source, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	schema := schemas.Compile(tree.AsObject(source), protocol.Rev20251125)
	if problems, _ := schema.Problems(); problems != nil {
		return nil, fmt.Errorf("the schema is not valid: %s", problems[0].Text)
	}
	if _, usable := schema.Validate(nil); !usable || tree.AsObject(source) == nil {
		return nil, errors.New("the schema has to be an object, in a known dialect, whose references lead into itself")
	}
	check, err := checkAt(step.Args[0], "a value that fits the schema", func(value any) ([]schemas.Problem, error) {
		problems, judged := schema.Validate(value)
		if !judged {
			return nil, errors.New("the value is too much work to check against the schema")
		}
		return problems, nil
	})
	return onSuccess(check), err
}

func (s *Scene) progressed(least int) error {
	count := 0
	for _, m := range s.messagesOf(s.reply) {
		if m.Method == protocol.NotifyProgress && slices.Contains(s.tokens, m.Params().Text("progressToken")) {
			count++
		}
	}
	if count < least {
		return scenario.Found(flaw.Missing, fmt.Sprintf("%d or more progress notifications", least), strconv.Itoa(count))
	}
	return nil
}
