package fakeserver

import (
	_ "embed"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"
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
