package judge

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// ConcludeResults is Conclude for a passive step that looks at the results of one method.
// Having seen none is no skip if a list that failed is the reason.
func (c *Case) ConcludeResults(t Tally, method, nothingToSee string) error {
	err := c.Conclude(t, nothingToSee)
	if list := c.listBehind(method); list != "" && scenario.IsSkip(err) {
		return cmp.Or(c.listFailureInTraffic(list), err)
	}
	return err
}

// listBehind returns the list without which there is no result of method, if there is one.
func (c *Case) listBehind(method string) string {
	switch {
	case method == protocol.MethodListResourceTemplates: // a server need not have any
	case slices.Contains(inventory.OfferLists, method):
		return method
	case !c.IsLive(): // another client might not have gone on to send it
	case method == protocol.MethodCallTool && c.inventory.MayCall != nil:
		return protocol.MethodListTools
	case method == protocol.MethodGetPrompt, method == protocol.MethodComplete && c.Capabilities().Declares("completions"):
		return protocol.MethodListPrompts
	case method == protocol.MethodReadResource:
		return protocol.MethodListResources
	}
	return ""
}

// listFailureInTraffic is Inventory.ListFailure for a passive step, which may send nothing.
func (c *Case) listFailureInTraffic(method string) error {
	var failed *traffic.Call
	for _, call := range c.Traffic.Calls {
		switch {
		case call.Method != method, !call.IsRequest(), call.Exchange.Negative():
		case call.Response.Result() != nil, c.inventory.DeclinesList(call.Response):
			return nil
		case c.Traffic.DeclaredIn(call.Exchange.Session).Declares(inventory.Kinds[method].Capability) && (c.IsLive() || serverFailed(call)):
			failed = call
		}
	}
	if failed == nil {
		return nil
	}
	c.evidence = []traffic.Evidence{failed.Exchange}
	return c.inventory.BlockedByList(method)
}

// serverFailed tells a failure in a recording from a request that was cut short, or that had yet to be authorized.
func serverFailed(call *traffic.Call) bool {
	status := call.Exchange.Status
	unauthorized := status == http.StatusUnauthorized || status == http.StatusForbidden
	return status >= http.StatusInternalServerError || call.Response != nil && call.CancelledAt == 0 && !unauthorized
}
