package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

const (
	// defaultPollInterval is for a server that suggests none.
	defaultPollInterval = 500 * time.Millisecond
	// The bounds are for one that suggests nonsense.
	minPollMillis, maxPollMillis = 1, 24 * 60 * 60 * 1000
	// cancelPatience is how long a call that has ended still waits for the server to hear of it.
	cancelPatience = time.Second
)

type taskParams struct {
	ID        string                    `json:"taskId"`
	Responses map[string]jsontext.Value `json:"inputResponses,omitzero"`
}

// GetTask returns the state of a task.
func (c *Client) GetTask(ctx context.Context, id string) (*protocol.Task, error) {
	return askAboutTask[protocol.Task](ctx, c, protocol.MethodGetTask, taskParams{ID: id})
}

// CancelTask asks the server to stop a task, which may go on all the same.
func (c *Client) CancelTask(ctx context.Context, id string) error {
	_, err := askAboutTask[struct{}](ctx, c, protocol.MethodCancelTask, taskParams{ID: id})
	return err
}

// askAboutTask does not go through invoke: these results are never retried, and a task has inputRequests of its own.
func askAboutTask[R any](ctx context.Context, c *Client, method string, params taskParams) (*R, error) {
	s, err := c.sessionFor(method)
	if err != nil {
		return nil, err
	}
	r, err := newRequest(method, params, nil)
	if err != nil {
		return nil, err
	}
	text, err := s.call(ctx, r)
	if err != nil {
		return nil, err
	}
	result := new(R)
	if err := decodeResult(method, text, result, c.options.OnWarning); err != nil {
		return nil, fmt.Errorf("%s: %w", method, err)
	}
	return result, nil
}

// AwaitTask polls a task, which any client may have started, and gives it input until it has a result.
// A task that has failed gives its *protocol.Error. If ctx ends first, the task goes on.
func (c *Client) AwaitTask(ctx context.Context, id string) (*protocol.CallToolResult, error) {
	answered := map[string]jsontext.Value{}
	for round := 0; ; round++ {
		task, err := c.pollTask(ctx, id, answered)
		switch {
		case err != nil:
		case task.Status != protocol.TaskNeedsInput:
			var result *protocol.CallToolResult
			if result, err = c.outcomeOf(task); err == nil {
				return result, nil
			}
		case round >= c.options.MaxRounds:
			err = fmt.Errorf("%w: more than %d", ErrTooManyRounds, c.options.MaxRounds)
		default:
			err = c.answerTask(ctx, id, task.InputRequests, answered)
		}
		if err != nil {
			return nil, fmt.Errorf("task %.80q: %w", id, err)
		}
	}
}

// pollTask returns once a task has ended, or asks for something new. Timeout bounds the wait, as for a call that is no task.
func (c *Client) pollTask(ctx context.Context, id string, answered map[string]jsontext.Value) (*protocol.Task, error) {
	ctx, cancel := c.options.bound(ctx)
	defer cancel()
	for {
		task, err := c.GetTask(ctx, id)
		if err != nil {
			return nil, err
		}
		// An update may take a while to show.
		maps.DeleteFunc(task.InputRequests, func(key string, _ protocol.InputRequest) bool { return answered[key] != nil })
		if task.Status != protocol.TaskWorking && (task.Status != protocol.TaskNeedsInput || len(task.InputRequests) > 0) {
			return task, nil
		}
		pause := defaultPollInterval
		if task.PollIntervalMillis > 0 {
			pause = time.Duration(min(max(task.PollIntervalMillis, minPollMillis), maxPollMillis) * float64(time.Millisecond))
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-c.life.Done():
			return nil, ErrClosed
		}
	}
}

func (c *Client) answerTask(ctx context.Context, id string, wanted map[string]protocol.InputRequest, answered map[string]jsontext.Value) error {
	responses, err := c.answerEach(ctx, wanted)
	if err != nil {
		return err
	}
	maps.Copy(answered, responses)
	_, err = askAboutTask[struct{}](ctx, c, protocol.MethodUpdateTask, taskParams{id, responses})
	return err
}

func (c *Client) outcomeOf(task *protocol.Task) (*protocol.CallToolResult, error) {
	switch {
	case task.Status == protocol.TaskCancelled:
		return nil, ErrTaskCancelled
	case task.Status == protocol.TaskFailed && task.Error != nil:
		return nil, taskError{task.Error}
	case task.Status != protocol.TaskCompleted || task.Result.Kind() != '{':
		return nil, badResultError{fmt.Errorf("the status %.80q, with no result or error to go with it", task.Status)}
	}
	result := new(protocol.CallToolResult)
	return result, decodeResult(protocol.MethodCallTool, task.Result, result, c.options.OnWarning)
}

// taskError is the error response that the call would have had.
type taskError struct{ response *protocol.Error }

func (f taskError) Error() string { return "it has failed: " + f.response.Error() }
func (f taskError) Unwrap() error { return f.response }

// followTask is AwaitTask for a caller that never learns the id, and so could not cancel.
func (c *Client) followTask(ctx context.Context, id string) (*protocol.CallToolResult, error) {
	result, err := c.AwaitTask(ctx, id)
	if err == nil {
		return result, nil
	}
	if !errors.Is(err, ErrTaskCancelled) && !errors.As(err, new(taskError)) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelPatience)
		defer cancel()
		_ = c.CancelTask(ctx, id) // the first error is the one that counts
	}
	return nil, fmt.Errorf("%s: %w", protocol.MethodCallTool, err)
}

// taskIn reads the result that hands over a task.
func (c *Client) taskIn(text jsontext.Value) (*protocol.Task, error) {
	task := new(protocol.Task)
	err := decodeResult(protocol.MethodGetTask, text, task, c.options.OnWarning)
	if task.ID == "" {
		err = cmp.Or[error](err, badResultError{errors.New("the task has no taskId")})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", protocol.MethodCallTool, err)
	}
	return task, nil
}
