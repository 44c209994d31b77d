package faultyclient

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/tree"
)

// dial makes the client one of stdio.
func (c *client) dial(address string) (hangUp func(), _ error) {
	socket, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(socket)
	if !c.has("short-buffer") {
		lines.Buffer(nil, 1<<20)
	}
	c.write = func(messages ...any) error {
		var text strings.Builder
		for _, message := range messages {
			text.WriteString(tree.Show(message) + "\n")
		}
		_, err := io.WriteString(socket, text.String())
		return err
	}
	c.send = func(message any) (tree.Object, error) {
		sent := tree.AsObject(message)
		if err := c.write(message); err != nil || !isRequest(sent) {
			return nil, err
		}
		for lines.Scan() {
			if !strings.ContainsAny(lines.Text(), "{") && !c.has("fails-on-stray-line") {
				continue
			}
			if response, err := c.take(lines.Text(), sent["id"]); response != nil || err != nil {
				return response, err
			}
		}
		return nil, cmp.Or(lines.Err(), io.ErrUnexpectedEOF)
	}
	stop := context.AfterFunc(c.ctx, func() { socket.Close() })
	return func() {
		_ = socket.(*net.TCPConn).CloseWrite()
		_, _ = io.Copy(io.Discard, socket) // so that the server has read all
		stop()
		socket.Close()
	}, nil
}

func isRequest(message tree.Object) bool { return message.Has("id") && message.Has("method") }
