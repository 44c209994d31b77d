package faults

import (
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

func batchFaults() []Fault {
	batching := anywhere.from(protocol.Rev20250326).upTo(protocol.Rev20250326)
	overHTTP := onHTTP.upTo(protocol.Rev20250326)
	holds := func(is func(protocol.Message) bool) func([]protocol.Message) bool {
		return func(members []protocol.Message) bool { return slices.ContainsFunc(members, is) }
	}
	return []Fault{
		{"batch-of-one-refused", "batch-forms-accepted", batching,
			"Refuses a batch of one message with HTTP 400, and on stdio ignores it.",
			refusingBatches(func(members []protocol.Message) bool { return len(members) == 1 })},
		{"batch-without-request-refused", "batch-forms-accepted", overHTTP,
			"Refuses a batch of notifications alone with HTTP 400.",
			refusingBatches(func(members []protocol.Message) bool { return !holds(protocol.Message.IsRequest)(members) })},
		{"batch-fails-as-a-whole", "batch-forms-accepted", overHTTP,
			"Refuses a batch with HTTP 400 if it does not know one of the methods.",
			refusingBatches(holds(func(m protocol.Message) bool { return m.Method == "mcp-conform/unknown" }))},
		{"batch-taken-for-first-member", "batch-forms-accepted", overHTTP,
			"Accepts a batch that starts with a notification with 202, and answers none of its requests.",
			atEndpoint(func(r *http.Request) bool {
				p := wire.Peek(r)
				return p.Batch && len(p.Messages) > 0 && p.Messages[0].IsNotification()
			}, answering(http.StatusAccepted, ""))},
	}
}

func refusingBatches(when func(members []protocol.Message) bool) mutator {
	return both(
		atRoot(func(r *http.Request) bool { p := wire.Peek(r); return p.Batch && when(p.Messages) }, answering(http.StatusBadRequest, "")),
		readingLines(func(line []byte) ([]byte, error) {
			if p, _ := wire.ParsePayload(line); p.Batch && when(p.Messages) {
				return nil, nil
			}
			return line, nil
		}))
}
