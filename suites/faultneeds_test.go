package suites_test

import (
	"context"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/faultneeds"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

// provide sets a run up so that a fault's rule applies.
func provide(needs faultneeds.Needs, target *suites.Target, options *suites.Options) {
	if needs.Token {
		target.Token = fakeserver.Token
	}
	if needs.Remote {
		target.URL, target.RoundTripper = faultneeds.SeemRemote(target.URL)
	}
	if needs.Slash {
		target.URL += "/"
	}
	if needs.Writers {
		options.CallTools = suites.CallAll
	}
	options.Roles = suites.Roles{ChangesList: needs.ChangesList, ChangesResource: needs.ChangesResource, ChangedResource: needs.ChangedResource}
}

// writeContract saves that of the fake without a fault.
func writeContract(transport features.Transport, path string) error {
	target, stop := Fake(transport, fakeserver.Options{})
	defer stop()
	_, err := suites.Run(context.Background(), target, suites.Options{Rules: []string{"contract-*"}, Contract: path, UpdateContract: true, ContractResources: true})
	return err
}
