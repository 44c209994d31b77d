package messages

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func sizeSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: "a new client sends a harmless request padded to {int} MiB",
			Help:   "The padding is in _meta. Each size is sent once in a revision, and later scenarios get the same reply.",
			Traits: scenario.Traits{Phase: scenario.Isolated, Gives: []scenario.Fact{judge.Replies}},
			Bind:   scenario.With(func(c *judge.Case, w *scenario.Written) error { return sendPadded(c, w.Int(0)<<10) }),
		},
		{
			Phrase: "a new client sends a harmless request padded to {int} KiB", Help: "The same.",
			Traits: scenario.Traits{Phase: scenario.Isolated, Gives: []scenario.Fact{judge.Replies}},
			Bind:   scenario.With(func(c *judge.Case, w *scenario.Written) error { return sendPadded(c, w.Int(0)) }),
		},
		{
			Phrase: "it gets a result, an error or HTTP 4xx, or has its upload cut off", Kind: scenario.Check,
			Help:   "A large request is served or refused.",
			Traits: scenario.Traits{Needs: []scenario.Fact{judge.Replies}}, Bind: scenario.Do(isServedOrRefused),
		},
		{
			Phrase: "it is not the error -32700, other than with HTTP 413", Kind: scenario.Check,
			Help:   "A large request is not taken for broken JSON.",
			Traits: scenario.Traits{Needs: []scenario.Fact{judge.Replies}}, Bind: scenario.Do(isNotMisread),
		},
	}
}

// paddedReply is what a large request got, for every rule that asks.
type paddedReply struct {
	probe.Reply
	// cutShort is set if the server stopped reading the upload, and closed the connection before its status got through.
	cutShort bool
}

func sendPadded(c *judge.Case, kibibytes int) error {
	const most = 64
	if kibibytes < 1 || kibibytes > most<<10 {
		return fmt.Errorf("the padding has to be from 1 KiB to %d MiB", most)
	}
	reply, err := judge.PerRun[conns.Memos[int, paddedReply]](c).Get(kibibytes, func() (paddedReply, error) { return askPadded(c, kibibytes) })
	*judge.PerCase[paddedReply](c) = reply
	c.Keep(reply.Reply)
	return err
}

func askPadded(c *judge.Case, kibibytes int) (paddedReply, error) {
	if err := c.Conn.UseDisposable(); err != nil {
		return paddedReply{}, err
	}
	request, client, err := harmless(c)
	if err != nil {
		return paddedReply{}, err
	}
	request.Negative, request.ID = true, client.NewID()
	request.Params = tree.Object{"_meta": tree.Object{"com.example/padding": "PADDING"}}
	// The padding goes in after encoding, which would copy it several times.
	head, tail, _ := bytes.Cut(client.Encode(request), []byte("PADDING"))
	request.Raw = bytes.Repeat([]byte("x"), len(head)+kibibytes<<10+len(tail))
	copy(request.Raw, head)
	copy(request.Raw[len(request.Raw)-len(tail):], tail)
	reply, err := c.Conn.Ask(request)
	if client.Lost() && !c.Alone() { // an earlier probe may be to blame
		return paddedReply{Reply: reply}, conns.DisturbedError{Err: probe.ErrLost}
	}
	return paddedReply{reply, c.Server.Transport != features.Stdio && errors.Is(reply.Err, probe.ErrLost) && !client.Lost()}, err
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

func isServedOrRefused(c *judge.Case) error {
	reply := c.Reply()
	return c.Expect(reply.Result() != nil || judge.PerCase[paddedReply](c).cutShort || reply.Status/100 == 4 || reply.Response != nil && reply.Response.IsError(), "a result, or a refusal")
}

func isNotMisread(c *judge.Case) error {
	reply := c.Reply()
	if reply.Response == nil && reply.Err != nil {
		return scenario.BlockedError{By: "request-large", Reason: "the large request got " + reply.String()}
	}
	return c.Expect(reply.ErrorCode() != protocol.CodeParseError || reply.Status == http.StatusRequestEntityTooLarge, "a result, or a refusal for its size")
}
