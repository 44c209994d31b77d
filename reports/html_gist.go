package reports

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/transport/sse"
)

const gistWidth = 40

// gist labels a message's arrow: its method, or what kind of reply it is.
// It is empty for anything else, such as a message that was cut or is malformed.
func gist(body string) string {
	data := []byte(body)
	if event, _ := sse.Parse(data); event.Data != nil {
		data = event.Data
	}
	var message struct {
		Method string         `json:"method"`
		Result jsontext.Value `json:"result"`
		Error  *struct {
			Code int `json:"code"`
		} `json:"error"`
	}
	switch err := json.Unmarshal(data, &message); {
	case err != nil:
		return ""
	case message.Error != nil && message.Error.Code != 0:
		return fmt.Sprintf("error %d", message.Error.Code)
	case message.Result != nil:
		return "result"
	}
	return clip(message.Method, gistWidth)
}
