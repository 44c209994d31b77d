package clientsteps

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func callSteps() []definition {
	return []definition{
		calls("the caller pings", do(func(w *World) error { return w.command((*mcpclient.Client).Ping) })),
		calls("the caller announces that its roots have changed", do(func(w *World) error { return w.command((*mcpclient.Client).NotifyRootsChanged) })),
		calls("the caller lists the tools", lists((*mcpclient.Client).ListTools)),
		calls("the caller lists the resources", lists((*mcpclient.Client).ListResources)),
		calls("the caller lists the resource templates", lists((*mcpclient.Client).ListResourceTemplates)),
		calls("the caller lists the prompts", lists((*mcpclient.Client).ListPrompts)),
		calls("the caller iterates over the tools, and stops after {int}", do1(asInt, (*World).iterateTools)),

		calls("the caller calls the tool {string}", do1(asText, func(w *World, name string) error { return w.callTool(name, jsontext.Value("{}")) })),
		calls("the caller calls the tool {string} with {json}", do2(asText, asJSON, (*World).callTool)),
		calls("the caller calls the tool {string}, and cancels while the server works", do1(asText, abandons(context.Canceled))),
		calls("the caller calls the tool {string}, and its deadline passes while the server works", do1(asText, abandons(context.DeadlineExceeded))),
		calls("{int} callers at once each have the tool {string} repeat a text of their own", do2(asInt, asText, (*World).callAtOnce)),

		calls("the caller reads the resource {string}", do1(asText, func(w *World, uri string) error {
			return w.perform(func(ctx context.Context) (any, error) {
				return w.client.ReadResource(ctx, protocol.ReadResourceParams{URI: uri})
			})
		})),
		calls("the caller subscribes to {string}", do1(asText, func(w *World, uri string) error {
			return w.command(func(c *mcpclient.Client, ctx context.Context) error { return c.SubscribeToResource(ctx, uri) })
		})),
		calls("the caller unsubscribes from {string}", do1(asText, func(w *World, uri string) error {
			return w.command(func(c *mcpclient.Client, ctx context.Context) error { return c.UnsubscribeFromResource(ctx, uri) })
		})),
		calls("the caller gets the prompt {string} for {json}", do2(asText, as[map[string]string], func(w *World, name string, arguments map[string]string) error {
			params := protocol.GetPromptParams{Name: name, Arguments: arguments}
			return w.perform(func(ctx context.Context) (any, error) { return w.client.GetPrompt(ctx, params) })
		})),
		calls("the caller completes {string} as the argument {string} of the prompt {string}", scenario.With(func(w *World, written *scenario.Written) error {
			argument := protocol.CompleteArgument{Name: written.Arg(1), Value: written.Arg(0)}
			params := protocol.CompleteParams{Ref: protocol.PromptReference(written.Arg(2)), Argument: argument}
			return w.perform(func(ctx context.Context) (any, error) { return w.client.Complete(ctx, params) })
		})),
		calls("the caller sets the log level {string}", do1(asText, func(w *World, level string) error {
			config := protocol.LoggingConfig{Level: protocol.LogLevel(level)}
			return w.command(func(c *mcpclient.Client, ctx context.Context) error { return c.SetLoggingConfig(ctx, config) })
		})),
		calls("the caller asks whether the server supports tools, and prompts", do(func(w *World) error {
			return w.perform(func(context.Context) (any, error) {
				return object{
					"tools":   w.client.SupportsCapability(func(c protocol.ServerCapabilities) bool { return c.Tools != nil }),
					"prompts": w.client.SupportsCapability(func(c protocol.ServerCapabilities) bool { return c.Prompts != nil }),
				}, nil
			})
		})),
	}
}

// perform connects if no step has, makes a call, and keeps its outcome for the next steps.
func (w *World) perform(call func(context.Context) (any, error)) error {
	if w.client == nil {
		if err := w.connect(); err != nil {
			return err
		}
	}
	if err := w.last.succeeded(); err != nil && !w.last.examined {
		return err
	}
	result, err := call(w.ctx)
	w.last = outcome{result: encode(result), err: err, heard: w.heardSoFar()}
	return nil
}

// command is perform for a call without a result.
func (w *World) command(call func(*mcpclient.Client, context.Context) error) error {
	return w.perform(func(ctx context.Context) (any, error) { return nil, call(w.client, ctx) })
}

// listing is how patterns see a list.
type listing[T any] struct {
	Items []T `json:"items"`
	protocol.CacheHints
}

func lists[T any](list func(*mcpclient.Client, context.Context) (mcpclient.List[T], error)) binder {
	return do(func(w *World) error {
		return w.perform(func(ctx context.Context) (any, error) {
			all, err := list(w.client, ctx)
			return listing[T](all), err
		})
	})
}

func (w *World) iterateTools(count int) error {
	return w.perform(func(ctx context.Context) (any, error) {
		var seen listing[protocol.Tool]
		for tool, err := range w.client.Tools(ctx) {
			if err != nil {
				return nil, err
			}
			if seen.Items = append(seen.Items, tool); len(seen.Items) == count {
				break
			}
		}
		return seen, nil
	})
}

func (w *World) callTool(name string, arguments jsontext.Value) error {
	return w.perform(func(ctx context.Context) (any, error) {
		return w.client.CallTool(ctx, protocol.CallToolParams{Name: name, Arguments: arguments})
	})
}

// callAtOnce has the error of any caller that was not given its own text back.
func (w *World) callAtOnce(callers int, tool string) error {
	return w.perform(func(ctx context.Context) (any, error) {
		failures := make([]error, callers)
		var calls sync.WaitGroup
		for i := range callers {
			calls.Go(func() {
				own := encode(object{"text": strconv.Itoa(i)})
				result, err := w.client.CallTool(ctx, protocol.CallToolParams{Name: tool, Arguments: own})
				if err == nil && (len(result.Content) != 1 || !jsonmatch.Matches(decode(jsontext.Value(result.Content[0].Text)), decode(own))) {
					err = fmt.Errorf("the call with %s got %s", own, encode(result))
				}
				failures[i] = err
			})
		}
		calls.Wait()
		return nil, errors.Join(failures...)
	})
}

// abandons returns the step whose context ends, for a reason, once the server has the call.
func abandons(reason error) func(w *World, tool string) error {
	return func(w *World, tool string) error {
		return w.perform(func(ctx context.Context) (any, error) {
			ending := endingContext{ctx, make(chan struct{}), reason}
			go func() {
				defer close(ending.done)
				_ = w.awaitAtServer(func(r fakeserver.Received) bool { return r.Message.Method == protocol.MethodCallTool }) // a later step misses it too
			}()
			return w.client.CallTool(ending, protocol.CallToolParams{Name: tool})
		})
	}
}

func (w *World) awaitAtServer(match func(fakeserver.Received) bool) error {
	if w.server == nil {
		return errors.New("a recording has no server to watch")
	}
	ctx, cancel := context.WithTimeout(w.ctx, w.patience)
	defer cancel()
	_, err := w.server.Await(ctx, match)
	return err
}

// endingContext ends on an event. A real deadline could pass before a busy machine has sent the request.
type endingContext struct {
	context.Context
	done   chan struct{}
	reason error
}

func (c endingContext) Done() <-chan struct{} { return c.done }

func (c endingContext) Err() error {
	select {
	case <-c.done:
		return c.reason
	default:
		return nil
	}
}
