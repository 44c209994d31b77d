package clientsteps

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

func (w *World) callSteps() phrases {
	return phrases{
		"the caller pings": func() error { return w.command((*mcpclient.Client).Ping) },
		"the caller announces that its roots have changed":          func() error { return w.command((*mcpclient.Client).NotifyRootsChanged) },
		"the caller lists the tools":                                lists(w, (*mcpclient.Client).ListTools),
		"the caller lists the resources":                            lists(w, (*mcpclient.Client).ListResources),
		"the caller lists the resource templates":                   lists(w, (*mcpclient.Client).ListResourceTemplates),
		"the caller lists the prompts":                              lists(w, (*mcpclient.Client).ListPrompts),
		"the caller iterates over the tools, and stops after {int}": w.iterateTools,

		"the caller calls the tool {string}":                                                 func(name string) error { return w.callTool(name, "{}") },
		"the caller calls the tool {string} with {json}":                                     w.callTool,
		"the caller calls the tool {string}, and cancels while the server works":             w.abandons(context.Canceled),
		"the caller calls the tool {string}, and its deadline passes while the server works": w.abandons(context.DeadlineExceeded),
		"{int} callers at once each have the tool {string} repeat a text of their own":       w.callAtOnce,

		"the caller reads the resource {string}": func(uri string) error {
			return w.perform(func(ctx context.Context) (any, error) {
				return w.client.ReadResource(ctx, protocol.ReadResourceParams{URI: uri})
			})
		},
		"the caller subscribes to {string}": func(uri string) error {
			return w.command(func(c *mcpclient.Client, ctx context.Context) error { return c.SubscribeToResource(ctx, uri) })
		},
		"the caller unsubscribes from {string}": func(uri string) error {
			return w.command(func(c *mcpclient.Client, ctx context.Context) error { return c.UnsubscribeFromResource(ctx, uri) })
		},
		"the caller gets the prompt {string} for {json}": func(name, arguments string) error {
			params := protocol.GetPromptParams{Name: name}
			if err := protocol.Unmarshal([]byte(arguments), &params.Arguments); err != nil {
				return err
			}
			return w.perform(func(ctx context.Context) (any, error) { return w.client.GetPrompt(ctx, params) })
		},
		"the caller completes {string} as the argument {string} of the prompt {string}": func(typed, argument, prompt string) error {
			params := protocol.CompleteParams{Ref: protocol.PromptReference(prompt), Argument: protocol.CompleteArgument{Name: argument, Value: typed}}
			return w.perform(func(ctx context.Context) (any, error) { return w.client.Complete(ctx, params) })
		},
		"the caller sets the log level {string}": func(level string) error {
			config := protocol.LoggingConfig{Level: protocol.LogLevel(level)}
			return w.command(func(c *mcpclient.Client, ctx context.Context) error { return c.SetLoggingConfig(ctx, config) })
		},
		"the caller asks whether the server supports tools, and prompts": func() error {
			return w.perform(func(context.Context) (any, error) {
				return object{
					"tools":   w.client.SupportsCapability(func(c protocol.ServerCapabilities) bool { return c.Tools != nil }),
					"prompts": w.client.SupportsCapability(func(c protocol.ServerCapabilities) bool { return c.Prompts != nil }),
				}, nil
			})
		},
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

func lists[T any](w *World, list func(*mcpclient.Client, context.Context) (mcpclient.List[T], error)) func() error {
	return func() error {
		return w.perform(func(ctx context.Context) (any, error) {
			all, err := list(w.client, ctx)
			return listing[T](all), err
		})
	}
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

func (w *World) callTool(name, arguments string) error {
	return w.perform(func(ctx context.Context) (any, error) {
		return w.client.CallTool(ctx, protocol.CallToolParams{Name: name, Arguments: jsontext.Value(arguments)})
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
				if err == nil && (len(result.Content) != 1 || !covers(jsontext.Value(result.Content[0].Text), own)) {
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
func (w *World) abandons(reason error) func(tool string) error {
	return func(tool string) error {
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
