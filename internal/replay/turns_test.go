package replay_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/replay"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func TestReplay(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "replay")
}

// Of two requests in flight, the first is asked again with the id 7.
var _ = DescribeTable("A process's reply is replayed as it was written", func(want string, written ...string) {
	recording := []transcript.Entry{
		{Kind: transcript.Sent, Data: []byte(`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n")},
		{Kind: transcript.Sent, Data: []byte(`{"jsonrpc":"2.0","id":2,"method":"tools/list"}` + "\n")},
	}
	for _, piece := range written {
		recording = append(recording, transcript.Entry{Kind: transcript.Received, Data: []byte(piece)})
	}
	var got strings.Builder
	stdout := replay.Link{Transport: traffic.Stdio, Send: func(out replay.Output) { got.Write(out.Raw) }, End: func(bool) {}}
	client := replay.New(recording).NewClient()
	client.Attach(stdout)
	client.Match([]byte(`{"jsonrpc":"2.0","id":7,"method":"ping"}`)).Start(stdout)
	Expect(got.String()).To(Equal(want))
},
	Entry("with a late newline", `{"id":7,"result":{}}`+"\r\n", `{"id":1,"result":{}}`, "\r\n"),
	Entry("with a blank line behind it", `{"id":7,"result":{}}`+"\n\n", `{"id":1,"result":{}}`+"\n", "\n"),
	Entry("on several lines", "{\n \"id\": 7,\n \"result\": {}\n}\n", "{\n", " \"id\": 1,\n", " \"result\": {}\n", "}\n"),
)
