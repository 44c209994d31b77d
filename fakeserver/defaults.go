package fakeserver

import (
	_ "embed"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
)

//go:embed defaults.json
var defaultsJSON []byte

var defaults = sync.OnceValue(func() (script Script) {
	if err := json.Unmarshal(defaultsJSON, &script, json.RejectUnknownMembers(true)); err != nil {
		panic(fmt.Errorf("fakeserver: the default script: %w", err))
	}
	return script
})

func withDefaultContent(script Script) Script {
	filled := defaults()
	filled.Reactions, filled.Instructions, filled.Capabilities = script.Reactions, script.Instructions, script.Capabilities
	return filled
}

//go:embed tasks.json
var taskToolsJSON []byte

// taskTools are what Options.Tasks adds.
var taskTools = sync.OnceValue(func() *server.Content {
	var declared []Tool
	var k compiler
	k.noError("tools", json.Unmarshal(taskToolsJSON, &declared, json.RejectUnknownMembers(true)))
	added := k.content("", Change{Tools: declared})
	if k.mistakes != nil {
		panic(fmt.Sprint("fakeserver: the task tools: ", k.mistakes))
	}
	return added
})
