package wire

// EndpointPath is the endpoint of Streamable HTTP.
const EndpointPath = "/mcp"

// The two endpoints of HTTP+SSE, the transport of 2024-11-05.
const (
	SSEPath     = "/sse"
	MessagePath = "/message"
)
