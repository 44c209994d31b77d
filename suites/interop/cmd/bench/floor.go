//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/mcpconform/mcp-conform/protocol"
)

type closerFunc func() error

func (f closerFunc) Close() error { return f() }

// connectFloor returns the least that a client could do: it sends a request that was encoded
// beforehand, and reads the reply without keeping or parsing it.
func connectFloor(ctx context.Context, to canning) (caller, error) {
	meta := ""
	header := http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		protocol.HeaderProtocolVersion: {string(to.revision)},
	}
	if to.revision.Modern() {
		meta = fmt.Sprintf(`,"_meta":{%q:%q,%q:{},%q:{"name":"bench","version":"1"}}`,
			protocol.MetaProtocolVersion, to.revision, protocol.MetaClientCapabilities, protocol.MetaClientInfo)
		header.Set(protocol.HeaderMethod, protocol.MethodCallTool)
		header.Set(protocol.HeaderName, to.tool)
	} else {
		header.Set(protocol.HeaderSessionID, "canned-session")
	}
	message := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":{"city":"Lisbon"}%s}}`, to.tool, meta)
	if to.url == "" {
		return barePipe(to, append(message, '\n'))
	}
	return caller{io.NopCloser(nil), func() (string, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.url, bytes.NewReader(message))
		if err != nil {
			return "", err
		}
		request.Header = header
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		_, err = io.Copy(io.Discard, response.Body)
		return "", err
	}}, nil
}

func barePipe(to canning, line []byte) (caller, error) {
	cmd := to.cmd()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return caller{}, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return caller{}, err
	}
	reader := bufio.NewReaderSize(stdout, 64<<10)
	stop := closerFunc(func() error { return errors.Join(stdin.Close(), cmd.Wait()) })
	return caller{stop, func() (string, error) {
		if _, err := stdin.Write(line); err != nil {
			return "", err
		}
		for {
			if _, err := reader.ReadSlice('\n'); !errors.Is(err, bufio.ErrBufferFull) {
				return "", err
			}
		}
	}}, cmd.Start()
}
