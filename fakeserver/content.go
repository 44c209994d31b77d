package fakeserver

import (
	"cmp"
	"errors"
	"math"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpconform/mcp-conform/protocol"
)

// content is what a server offers. It does not change, so servers share it.
type content struct {
	tools     []tool
	resources []resource
	templates []template
	prompts   []prompt
}

var defaultContent = sync.OnceValue(func() *content {
	return &content{defaultTools(), defaultResources(), defaultTemplates(), defaultPrompts()}
})

func defaultTools() []tool {
	type textObject struct {
		Text string `json:"text"`
	}
	textSchema := jsontext.Value(`{"type":"object","required":["text"],"properties":{"text":{"type":"string"}}}`)
	readOnly := &protocol.ToolAnnotations{ReadOnlyHint: new(true), OpenWorldHint: new(false)}
	return []tool{
		newTool(protocol.Tool{
			Name: "echo", Description: "Returns the text that it is given.", Annotations: readOnly,
			InputSchema: textSchema, OutputSchema: textSchema,
		}, func(arguments textObject) (any, error) { return arguments, nil }),

		newTool(protocol.Tool{
			Name: "add", Description: "Adds two numbers.", Annotations: readOnly,
			InputSchema: jsontext.Value(
				`{"type":"object","required":["a","b"],"properties":{"a":{"type":"number"},"b":{"type":"number"}}}`),
			OutputSchema: jsontext.Value(
				`{"type":"object","required":["sum"],"properties":{"sum":{"type":"number"}},"additionalProperties":false}`),
		}, func(terms map[string]jsontext.Value) (any, error) {
			var a, b float64
			if errors.Join(protocol.Unmarshal(terms["a"], &a), protocol.Unmarshal(terms["b"], &b)) != nil || math.IsInf(a+b, 0) {
				return nil, errors.New("the numbers are too large")
			}
			return map[string]float64{"sum": a + b}, nil
		}),

		newTool(protocol.Tool{
			Name: "motto", Description: "Returns a fixed sentence. It takes no arguments.", Annotations: readOnly,
			InputSchema: jsontext.Value(`{"type":"object","additionalProperties":false}`), OutputSchema: textSchema,
		}, func(struct{}) (any, error) { return textObject{"Say what you do, and do what you say."}, nil }),

		newTool(protocol.Tool{
			Name: "send_note", Description: "Pretends to send a note. It stands for a tool with side effects.",
			InputSchema: textSchema,
		}, func(note textObject) (any, error) { return map[string]string{"sent": note.Text}, nil }),
	}
}

func defaultResources() []resource {
	return []resource{
		{
			Resource: protocol.Resource{URI: "fake://docs/readme", Name: "readme", MIMEType: "text/plain"},
			text:     "A fake MCP server. It speaks UTF-8: é, 世界, 🙂.\n",
		},
		{
			Resource: protocol.Resource{URI: "fake://docs/settings", Name: "settings", MIMEType: "application/json"},
			text:     `{"theme":"dark"}`,
		},
		{
			Resource: protocol.Resource{URI: "fake://data/bytes", Name: "bytes", MIMEType: "application/octet-stream"},
			blob:     []byte{0x00, 0x01, 0xFE, 0xFF},
		},
	}
}

func defaultTemplates() []template {
	textTemplate := func(name, description string, read func(text string) string) template {
		return newTemplate(protocol.ResourceTemplate{
			URITemplate: "fake://" + name + "/{text}", Name: name, Description: description, MIMEType: "text/plain",
		}, func(values uritemplate.Values) string { return read(values.Get("text").String()) })
	}
	return []template{
		textTemplate("greeting", "A greeting for the text.", func(name string) string { return "Hello, " + name + "." }),
		textTemplate("upper", "The text in upper case.", strings.ToUpper),
		textTemplate("lower", "The text in lower case.", strings.ToLower),
	}
}

func defaultPrompts() []prompt {
	return []prompt{
		{
			Prompt: protocol.Prompt{Name: "summarize", Description: "Asks for a summary.", Arguments: []protocol.PromptArgument{
				{Name: "text", Description: "What to summarize.", Required: true},
			}},
			render: func(arguments map[string]string) string { return "Summarize this: " + arguments["text"] },
		},
		{
			Prompt: protocol.Prompt{Name: "greet", Description: "Asks for a greeting.", Arguments: []protocol.PromptArgument{
				{Name: "name", Description: "Whom to greet."},
			}},
			render: func(arguments map[string]string) string { return "Greet " + cmp.Or(arguments["name"], "me") + "." },
		},
		{
			Prompt: protocol.Prompt{Name: "introduce", Description: "Asks the model what it can do."},
			render: func(map[string]string) string { return "Tell me what you can do." },
		},
	}
}
