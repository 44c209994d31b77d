package messages

import (
	"bytes"
	"errors"
	"net/http"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func sizeSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: "the client sends a harmless request padded to {int} MiB",
			Traits: scenario.Traits{Phase: scenario.Isolated, Gives: []scenario.Fact{judge.Replies}},
			Bind:   scenario.With(func(c *judge.Case, w *scenario.Written) error { return sendPadded(c, w.Int(0)) }),
		},
		{
			Phrase: "it gets a result, HTTP 413, another 4xx or error that is not -32700, or has its upload cut off", Kind: scenario.Check,
			Traits: scenario.Traits{Needs: []scenario.Fact{judge.Replies}}, Bind: scenario.Do(isServedOrTooLarge),
		},
	}
}

func sendPadded(c *judge.Case, mebibytes int) error {
	request, client, err := harmless(c)
	if err != nil {
		return err
	}
	request.Negative, request.ID = true, client.NewID()
	request.Params = tree.Object{"_meta": tree.Object{"com.example/padding": "PADDING"}}
	// The padding goes in after encoding, which would copy it several times.
	head, tail, _ := bytes.Cut(client.Encode(request), []byte("PADDING"))
	request.Raw = bytes.Repeat([]byte("x"), len(head)+mebibytes<<20+len(tail))
	copy(request.Raw, head)
	copy(request.Raw[len(request.Raw)-len(tail):], tail)
	return c.Send(request)
}

// harmless returns a harmless request, and the client that will send it.
func harmless(c *judge.Case) (probe.Request, *probe.Client, error) {
	request, err := c.Inventory().Harmless(c.Ctx)
	if err != nil {
		return request, nil, err
	}
	client, err := c.Conn.Client()
	return request, client, err
}

func isServedOrTooLarge(c *judge.Case) error {
	reply := c.Reply()
	// A server that stops reading an upload may close the connection before its status gets through.
	cutShort := c.Server.Transport != features.Stdio && errors.Is(reply.Err, probe.ErrLost) && !c.Conn.Current().Lost()
	refused := reply.Status/100 == 4 || reply.IsError()
	misread := reply.ErrorCode() == protocol.CodeParseError && reply.Status != http.StatusRequestEntityTooLarge
	return c.Expect(reply.Result() != nil || cutShort || refused && !misread, "a result, or a refusal for its size")
}
