package steps

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// declinesList holds for "method not found", which the handshake era allows even for a declared list.
func (w *World) declinesList(response *traffic.Message) bool {
	return !w.Revision.Modern() && response.IsErrorWith(protocol.CodeMethodNotFound)
}

func (w *World) blockedByList(method string) error {
	rule := "-list-offered"
	if w.Revision.Modern() {
		rule = "-list-answered"
	}
	return scenario.BlockedError{By: listKinds[method].capability + rule, Reason: fmt.Sprintf("%q failed", method)}
}

// listFailure returns why a list that the server owes could not be read, and nil if it could or is not owed.
// A step that has found nothing to judge asks this before it skips.
func (w *World) listFailure(method string) error {
	if _, err := w.entriesOf(method); !errors.As(err, new(scenario.SkippedError)) {
		return err
	}
	return nil
}

// concludeResults is conclude for a passive step that looks at the results of one method.
// Having seen none is no skip if a list that failed is the reason.
func (w *World) concludeResults(t tally, method, nothingToSee string) error {
	err := w.conclude(t, nothingToSee)
	if list := w.listBehind(method); list != "" && errors.As(err, new(scenario.SkippedError)) {
		return cmp.Or(w.listFailureInTraffic(list), err)
	}
	return err
}

// listBehind returns the list without which there is no result of method, if there is one.
func (w *World) listBehind(method string) string {
	switch {
	case method == protocol.MethodListResourceTemplates: // a server need not have any
	case slices.Contains(offerLists, method):
		return method
	case !w.isLive(): // another client might not have gone on to send it
	case method == protocol.MethodCallTool && w.MayCall != nil:
		return protocol.MethodListTools
	case method == protocol.MethodGetPrompt, method == protocol.MethodComplete && w.capabilities().Declares("completions"):
		return protocol.MethodListPrompts
	case method == protocol.MethodReadResource:
		return protocol.MethodListResources
	}
	return ""
}

// listFailureInTraffic is listFailure for a passive step, which may send nothing.
func (w *World) listFailureInTraffic(method string) error {
	var failed *traffic.Call
	for _, call := range w.Traffic.Calls {
		switch {
		case call.Method != method, !call.IsRequest(), call.Exchange.Negative():
		case call.Response.Result() != nil, w.declinesList(call.Response):
			return nil
		case w.declaredIn(call.Exchange.Session).Declares(listKinds[method].capability) && (w.isLive() || serverFailed(call)):
			failed = call
		}
	}
	if failed == nil {
		return nil
	}
	w.evidence = []traffic.Evidence{failed.Exchange}
	return w.blockedByList(method)
}

// serverFailed tells a failure in a recording from a request that was cut short, or that had yet to be authorized.
func serverFailed(call *traffic.Call) bool {
	status := call.Exchange.Status
	unauthorized := status == http.StatusUnauthorized || status == http.StatusForbidden
	return status >= http.StatusInternalServerError || call.Response != nil && call.CancelledAt == 0 && !unauthorized
}
