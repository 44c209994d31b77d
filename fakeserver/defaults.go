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

var (
	//go:embed tasks.json
	tasksJSON []byte
	//go:embed apps.json
	appsJSON []byte
)

// taskTools are what Options.Tasks adds.
var taskTools = sync.OnceValue(func() *server.Content { return builtIn(tasksJSON) })

// appContent is what Options.Apps adds.
var appContent = sync.OnceValue(func() *server.Content {
	added := builtIn(appsJSON)
	for i := range added.Tools {
		added.Tools[i].ViewOnRequest = true
	}
	return added
})

func builtIn(text []byte) *server.Content {
	var declared Change
	var k compiler
	k.noError("", json.Unmarshal(text, &declared, json.RejectUnknownMembers(true)))
	added := k.content("", declared)
	if k.mistakes != nil {
		panic(fmt.Sprint("fakeserver: built-in content: ", k.mistakes))
	}
	return added
}
