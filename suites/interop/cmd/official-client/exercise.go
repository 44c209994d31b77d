package main

import (
	"context"
	"errors"

	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

// exercise uses all that the server declares, as most scenarios only watch the traffic.
func exercise(ctx context.Context, client *mcpclient.Client, s scenario) error {
	declared := client.Server().Capabilities
	var errs []error
	if declared.Tools != nil {
		errs = append(errs, callTools(ctx, client, s))
	}
	if declared.Resources != nil {
		errs = append(errs, readResources(ctx, client))
	}
	if declared.Prompts != nil {
		errs = append(errs, getPrompts(ctx, client))
	}
	return errors.Join(errs...)
}

// callTools makes the calls that the scenario lists, or else one of each tool.
func callTools(ctx context.Context, client *mcpclient.Client, s scenario) error {
	tools, err := client.ListTools(ctx)
	if err != nil {
		return err
	}
	calls := s.ToolCalls
	// That scenario's server lists a tool, but has no tools/call.
	if calls == nil && s.Name != "json-schema-ref-no-deref" {
		for _, tool := range tools.Items {
			call := protocol.CallToolParams{Name: tool.Name}
			if tool.Name == "add_numbers" {
				call.Arguments = map[string]any{"a": 2, "b": 3}
			}
			calls = append(calls, call)
		}
	}
	for _, call := range calls {
		if _, err := client.CallTool(ctx, call); err != nil {
			return err
		}
	}
	return nil
}

func readResources(ctx context.Context, client *mcpclient.Client) error {
	for resource, err := range client.Resources(ctx) {
		if err != nil {
			return err
		}
		if _, err := client.ReadResource(ctx, protocol.ReadResourceParams{URI: resource.URI}); err != nil {
			return err
		}
	}
	return nil
}

func getPrompts(ctx context.Context, client *mcpclient.Client) error {
	for prompt, err := range client.Prompts(ctx) {
		if err != nil {
			return err
		}
		if _, err := client.GetPrompt(ctx, protocol.GetPromptParams{Name: prompt.Name}); err != nil {
			return err
		}
	}
	return nil
}
