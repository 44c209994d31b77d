package observed

import "github.com/mcpconform/mcp-conform/internal/traffic"

// Served returns the ordinary HTTP exchanges that hold a request, and that got a 2xx status.
func (t *Traffic) Served() (served []*traffic.Exchange) {
	for _, e := range t.Exchanges {
		if len(e.Requests()) > 0 && e.Succeeded() && !e.Negative() {
			served = append(served, e)
		}
	}
	return served
}
