package steps

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// These steps vary how messages are put on the wire, not what they say.
func (w *World) wireSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Isolated, "the client sends the text {json}", w.sendText)
	v.Add(scenario.Shared, "the client posts a response to no request", func() error {
		return w.send(probe.Request{Raw: []byte(`{"jsonrpc":"2.0","id":"never-sent","result":{}}`), Notification: true, Negative: true})
	})
	v.Add(scenario.Isolated, "the client sends a harmless request with the id {json}, and another behind it", w.sendWithOddID)
	v.Add(scenario.Isolated, "the client sends a harmless request with the id {string}, cut in two inside a character", w.sendSplit)
	v.Add(scenario.Isolated, "the client sends a harmless request padded to {int} MiB", w.sendPadded)
	v.Add(scenario.Shared, "the request is served, or refused as too large", w.servedOrTooLarge)
	v.Add(scenario.Isolated, "the client sends a batch of {int} harmless requests", func(count int) error {
		lines, err := w.harmlessLines(count)
		if err != nil {
			return err
		}
		return w.sendExpectingSilence(probe.Request{Raw: []byte("[" + strings.Join(lines, ",") + "]"), Negative: true})
	})
	v.Add(scenario.Shared, "the client sends {int} harmless requests in one write", func(count int) error {
		lines, err := w.harmlessLines(count)
		if err != nil {
			return err
		}
		return w.send(probe.Request{Raw: []byte(strings.Join(lines, "\n")), Negative: true})
	})
	v.Add(scenario.Shared, "every request in it gets a result", w.everyCallAnswered)
	v.Add(scenario.Isolated, "the client closes the server's stdin", func() {
		w.cite(w.client.Opened())
		w.unanswered = !w.client.CloseInput(w.ctx, w.exitLimit())
	})
	v.Add(scenario.Shared, "the process exits", func() error {
		if w.unanswered {
			return scenario.Found(flaw.Unending, "the process to exit", fmt.Sprintf("it was still running after %s", w.exitLimit()))
		}
		return nil
	})
}

// exitLimit is longer than any host waits before it sends a signal.
func (w *World) exitLimit() time.Duration { return min(w.Server.Timeout, 5*time.Second) }

// sendText does not wait for a response: silence is a fine answer to nonsense.
func (w *World) sendText(text string) error {
	reply := w.client.Do(w.ctx, probe.Request{Raw: []byte(text), Notification: true, Negative: true})
	w.cite(reply)
	return nil
}

func (w *World) harmlessLines(count int) (lines []string, err error) {
	request, err := w.harmless()
	if err != nil {
		return nil, err
	}
	client, err := w.currentClient()
	if err != nil {
		return nil, err
	}
	for range count {
		request.ID = client.NewID()
		lines = append(lines, string(client.Encode(request)))
	}
	return lines, nil
}

func (w *World) sendWithOddID(id string) error {
	request, err := w.harmless()
	if err = cmp.Or(err, vary(&request, " with the id "+id)); err != nil {
		return err
	}
	return w.sendExpectingSilence(request)
}

// sendExpectingSilence is for a request that many servers drop. Once one sent after it has
// been answered, it gets a short while more instead of a whole timeout.
func (w *World) sendExpectingSilence(request probe.Request) error {
	if w.Server.Transport == features.HTTP {
		return w.send(request)
	}
	sentinel, err := w.harmless()
	if err != nil {
		return err
	}
	began, pending := time.Now(), w.client.Send(w.ctx, request)
	w.unanswered = isSilence(w.client.Do(w.ctx, sentinel))
	w.keep(pending.WaitAtMost(w.ctx, min(w.Server.Timeout, (time.Second+3*time.Since(began)).Round(time.Second))))
	return nil
}

// sendSplit sends the first piece behind a whole request. The answer to that one shows
// that the server has read the piece alone, with no need to sleep.
func (w *World) sendSplit(id string) error {
	lines, err := w.harmlessLines(1)
	if err != nil {
		return err
	}
	request, _ := w.harmless()
	request.ID = protocol.StringID(id)
	text := w.client.Encode(request)
	cut := bytes.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) + 1
	first := probe.Request{Raw: append([]byte(lines[0]+"\n"), text[:cut]...), Unterminated: true, Negative: true}
	// A server may be waiting for the answer to a request of its own, which cannot go out in mid-line.
	if err := w.send(first); err != nil || w.client.Lost() {
		return err
	}
	return w.send(probe.Request{Raw: text[cut:], Negative: true})
}

func (w *World) sendPadded(mebibytes int) error {
	request, err := w.harmless()
	if err != nil {
		return err
	}
	request.Negative, request.ID = true, w.client.NewID()
	request.Params = tree.Object{"_meta": tree.Object{"com.example/padding": "PADDING"}}
	// The padding goes in after encoding, which would copy it several times.
	head, tail, _ := bytes.Cut(w.client.Encode(request), []byte("PADDING"))
	request.Raw = bytes.Repeat([]byte("x"), len(head)+mebibytes<<20+len(tail))
	copy(request.Raw, head)
	copy(request.Raw[len(request.Raw)-len(tail):], tail)
	return w.send(request)
}

func (w *World) servedOrTooLarge() error {
	// A server that stops reading an upload may close the connection before its status gets through.
	cutShort := w.Server.Transport != features.Stdio && errors.Is(w.reply.Err, probe.ErrLost) && !w.client.Lost()
	refused := w.reply.Status/100 == 4 || w.reply.Response != nil && w.reply.Response.IsError()
	misread := w.reply.ErrorCode() == protocol.CodeParseError && w.reply.Status != http.StatusRequestEntityTooLarge
	return w.expect(w.succeeded() || cutShort || refused && !misread, "a result, or a refusal for its size")
}

func (w *World) everyCallAnswered() error {
	answered, count := 0, 0
	w.Server.Log.Inspect(func() {
		if w.reply.Exchange == nil {
			return
		}
		for _, call := range w.reply.Exchange.Requests() {
			if count++; call.Response.Result() != nil {
				answered++
			}
		}
	})
	if answered == 0 {
		return w.expect(false, "a result for each request")
	}
	if answered < count {
		return scenario.Found(flaw.NoReply, "a result for each request", fmt.Sprintf("%d of %d", answered, count))
	}
	return nil
}
