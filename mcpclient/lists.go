package mcpclient

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
)

// List is every page of a list. Its hints are the most cautious that any page gave.
type List[T any] struct {
	Items []T
	protocol.CacheHints
}

// ListTools returns all tools. Over HTTP from 2026-07-28, a tool with an invalid x-mcp-header is
// left out and reported to Options.OnWarning.
func (c *Client) ListTools(ctx context.Context) (List[protocol.Tool], error) {
	return collect(c.pages(ctx, protocol.MethodListTools), c.usableTools)
}

// ListResources returns all resources.
func (c *Client) ListResources(ctx context.Context) (List[protocol.Resource], error) {
	return collect(c.pages(ctx, protocol.MethodListResources), c.usableResources)
}

// ListResourceTemplates returns all resource templates.
func (c *Client) ListResourceTemplates(ctx context.Context) (List[protocol.ResourceTemplate], error) {
	return collect(c.pages(ctx, protocol.MethodListResourceTemplates), c.usableTemplates)
}

// ListPrompts returns all prompts.
func (c *Client) ListPrompts(ctx context.Context) (List[protocol.Prompt], error) {
	return collect(c.pages(ctx, protocol.MethodListPrompts), c.usablePrompts)
}

// Tools is ListTools with each page fetched as it is needed. An error is the last element.
func (c *Client) Tools(ctx context.Context) iter.Seq2[protocol.Tool, error] {
	return flatten(c.pages(ctx, protocol.MethodListTools), c.usableTools)
}

// Resources is ListResources with each page fetched as it is needed. An error is the last element.
func (c *Client) Resources(ctx context.Context) iter.Seq2[protocol.Resource, error] {
	return flatten(c.pages(ctx, protocol.MethodListResources), c.usableResources)
}

// ResourceTemplates is ListResourceTemplates with each page fetched as it is needed. An error is the last element.
func (c *Client) ResourceTemplates(ctx context.Context) iter.Seq2[protocol.ResourceTemplate, error] {
	return flatten(c.pages(ctx, protocol.MethodListResourceTemplates), c.usableTemplates)
}

// Prompts is ListPrompts with each page fetched as it is needed. An error is the last element.
func (c *Client) Prompts(ctx context.Context) iter.Seq2[protocol.Prompt, error] {
	return flatten(c.pages(ctx, protocol.MethodListPrompts), c.usablePrompts)
}

// page is one page of any of the four lists.
type page struct {
	Tools     []protocol.Tool             `json:"tools"`
	Resources []protocol.Resource         `json:"resources"`
	Templates []protocol.ResourceTemplate `json:"resourceTemplates"`
	Prompts   []protocol.Prompt           `json:"prompts"`
	// NextCursor is nil at the end. An empty one is a cursor like any other.
	NextCursor *string `json:"nextCursor"`
	protocol.CacheHints
}

// named leaves out the entries that have neither a name nor an address, such as null.
func named[T any](c *Client, method string, entries []T, isNameless func(T) bool) []T {
	kept := slices.DeleteFunc(entries, isNameless)
	if lost := len(entries) - len(kept); lost > 0 {
		c.options.OnWarning(fmt.Errorf("%s: %w", method, badResultError{fmt.Errorf("an entry without a name is left out (%d in all)", lost)}))
	}
	return kept
}

func (c *Client) usableResources(p *page) []protocol.Resource {
	return named(c, protocol.MethodListResources, p.Resources, func(r protocol.Resource) bool { return r.Name == "" && r.URI == "" })
}

func (c *Client) usableTemplates(p *page) []protocol.ResourceTemplate {
	return named(c, protocol.MethodListResourceTemplates, p.Templates, func(t protocol.ResourceTemplate) bool { return t.Name == "" && t.URITemplate == "" })
}

func (c *Client) usablePrompts(p *page) []protocol.Prompt {
	return named(c, protocol.MethodListPrompts, p.Prompts, func(prompt protocol.Prompt) bool { return prompt.Name == "" })
}

// usableTools also notes which arguments each tool wants mirrored into headers.
func (c *Client) usableTools(p *page) []protocol.Tool {
	tools := named(c, protocol.MethodListTools, p.Tools, func(tool protocol.Tool) bool { return tool.Name == "" })
	if !c.mirrorsHeaders() {
		return tools
	}
	return slices.DeleteFunc(tools, func(tool protocol.Tool) bool {
		params, err := protocol.HeaderParams(tool.InputSchema)
		if err == nil && len(params) > 0 {
			c.toolParams.Store(tool.Name, params)
		} else {
			c.toolParams.Delete(tool.Name)
		}
		if err != nil {
			c.options.OnWarning(fmt.Errorf("tool %.200q is left out: %w", tool.Name, err))
		}
		return err != nil
	})
}

func (c *Client) pages(ctx context.Context, method string) iter.Seq2[*page, error] {
	return func(yield func(*page, error) bool) {
		r, seen, size := request{method: method}, map[string]bool{}, 0
		for {
			answer, err := invoke[page](ctx, c, r)
			if err != nil {
				yield(nil, err)
				return
			}
			next := answer.Result.NextCursor
			if !yield(&answer.Result, nil) || next == nil {
				return
			}
			switch size += len(answer.text); {
			case seen[*next]:
				err = fmt.Errorf("%w: the cursor %.80q came twice", ErrEndlessList, *next)
			case len(seen)+1 >= c.options.MaxPages:
				err = fmt.Errorf("%w: over %d pages", ErrEndlessList, c.options.MaxPages)
			case size/2 > c.options.MaxMessageBytes:
				err = fmt.Errorf("%w: %d bytes so far", ErrEndlessList, size)
			default:
				seen[*next] = true
				r.params, err = protocol.Marshal(map[string]string{"cursor": *next})
			}
			if err != nil {
				yield(nil, fmt.Errorf("%s: %w", method, err))
				return
			}
		}
	}
}

func collect[T any](pages iter.Seq2[*page, error], itemsOf func(*page) []T) (List[T], error) {
	var list List[T]
	first := true
	for p, err := range pages {
		if err != nil {
			return List[T]{}, err
		}
		if first {
			list, first = List[T]{itemsOf(p), p.CacheHints}, false
			continue
		}
		list.Items, list.TTLMs = append(list.Items, itemsOf(p)...), min(list.TTLMs, p.TTLMs)
		if p.CacheScope != list.CacheScope {
			list.CacheScope = "private"
		}
	}
	return list, nil
}

func flatten[T any](pages iter.Seq2[*page, error], itemsOf func(*page) []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for p, err := range pages {
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range itemsOf(p) {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}
