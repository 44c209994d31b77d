package clients

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites"
)

// GoSDK is the [Driver] of github.com/modelcontextprotocol/go-sdk.
func GoSDK(ctx context.Context, target suites.Target, revision protocol.Revision, plan Plan) (Seen, error) {
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: target.URL}
	if target.URL == "" {
		transport = &mcp.CommandTransport{Command: exec.CommandContext(ctx, target.Command[0], target.Command[1:]...)}
	}
	c := goConversation{progress: make(chan float64, 100)}
	var err error
	if c.session, err = c.client().Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: string(revision)}); err != nil {
		return Seen{}, err
	}
	c.seen.Revision = protocol.Revision(c.session.InitializeResult().ProtocolVersion)
	err = errors.Join(c.list(ctx), c.call(ctx, plan.Calls), c.read(ctx, plan.Reads), c.get(ctx, plan.Gets), c.session.Close())
	return c.seen, err
}

type goConversation struct {
	session  *mcp.ClientSession
	progress chan float64
	seen     Seen
}

//nolint:staticcheck // sampling and roots are deprecated, and servers still ask for them
func (c *goConversation) client() *mcp.Client {
	client := mcp.NewClient(&mcp.Implementation{Name: "gosdk-driver", Version: "1.0.0"}, &mcp.ClientOptions{
		CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
			return &mcp.CreateMessageResult{Role: "assistant", Model: "m", Content: &mcp.TextContent{Text: ModelsAnswer}}, nil
		},
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"name": UsersName}}, nil
		},
		ProgressNotificationHandler: func(_ context.Context, n *mcp.ProgressNotificationClientRequest) {
			c.progress <- n.Params.Progress
		},
	})
	client.AddRoots(&mcp.Root{URI: Root})
	return client
}

func (c *goConversation) list(ctx context.Context) error {
	return errors.Join(
		collect(&c.seen.Tools, c.session.Tools(ctx, nil), func(t *mcp.Tool) string { return t.Name }),
		collect(&c.seen.Resources, c.session.Resources(ctx, nil), func(r *mcp.Resource) string { return r.Name }),
		collect(&c.seen.Templates, c.session.ResourceTemplates(ctx, nil), func(t *mcp.ResourceTemplate) string { return t.Name }),
		collect(&c.seen.Prompts, c.session.Prompts(ctx, nil), func(p *mcp.Prompt) string { return p.Name }),
	)
}

func collect[Entry any](names *[]string, list iter.Seq2[Entry, error], name func(Entry) string) error {
	for entry, err := range list {
		if err != nil {
			return err
		}
		*names = append(*names, name(entry))
	}
	return nil
}

func (c *goConversation) call(ctx context.Context, calls []Call) error {
	for i, call := range calls {
		params := &mcp.CallToolParams{Name: call.Name}
		if call.Arguments != nil {
			params.Arguments = call.Arguments
		}
		if call.Progress > 0 {
			params.SetProgressToken(fmt.Sprint("call-", i))
		}
		result, err := c.session.CallTool(ctx, params)
		if err != nil {
			return err
		}
		if result.IsError {
			return fmt.Errorf("%s failed: %s", call.Name, textOf(result.Content...))
		}
		c.seen.Calls = append(c.seen.Calls, textOf(result.Content...))
		for range call.Progress { // the SDK may hand over the result first
			select {
			case value := <-c.progress:
				c.seen.Progress = append(c.seen.Progress, value)
			case <-ctx.Done():
				return fmt.Errorf("waiting for the progress of %s: %w", call.Name, ctx.Err())
			}
		}
	}
	return nil
}

func (c *goConversation) read(ctx context.Context, uris []string) error {
	for _, uri := range uris {
		result, err := c.session.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})
		if err != nil {
			return err
		}
		var text strings.Builder
		for _, contents := range result.Contents {
			text.WriteString(contents.Text)
		}
		c.seen.Reads = append(c.seen.Reads, text.String())
	}
	return nil
}

func (c *goConversation) get(ctx context.Context, gets []Get) error {
	for _, get := range gets {
		result, err := c.session.GetPrompt(ctx, &mcp.GetPromptParams{Name: get.Name, Arguments: get.Arguments})
		if err != nil {
			return err
		}
		var blocks []mcp.Content
		for _, message := range result.Messages {
			blocks = append(blocks, message.Content)
		}
		c.seen.Gets = append(c.seen.Gets, textOf(blocks...))
	}
	return nil
}

func textOf(blocks ...mcp.Content) string {
	var text strings.Builder
	for _, block := range blocks {
		if block, ok := block.(*mcp.TextContent); ok {
			text.WriteString(block.Text)
		}
	}
	return text.String()
}
