package resources

import (
	"fmt"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
)

func totalsAddUp(c *judge.Case) error {
	var t judge.Tally
	for _, reply := range c.Replies {
		completion := reply.Result().Object("completion")
		if completion != nil {
			t.JudgeSubject(reply.Sent.Subject)
		}
		if total, ok := completion.Get("total").(float64); ok {
			if t.See(); int(total) < len(completion.Array("values")) {
				t.Add(reply.Exchange, flaw.WrongValue.Of(reply.Sent.Detail).At("$.result.completion.total").In(reply.Sent.Subject), "a total of at least the number of values", fmt.Sprintf("%v for %d values", total, len(completion.Array("values"))))
			}
		}
	}
	return c.Conclude(t, "no completion has a total")
}
