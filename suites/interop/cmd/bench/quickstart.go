//go:build unix

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/mcpconform/mcp-conform/internal/proctree"
	"github.com/mcpconform/mcp-conform/suites/interop/internal/peers"
)

// quickStarts sets a default run on stdio beside the server's own start, which no run can beat.
func (b *bench) quickStarts(ctx context.Context) (*table, error) {
	t := newTable("Quick starts on stdio", "Server", "Rules judged", "Launches", "The server's start", "A default run", "Ratio, at most 6×")
	for _, server := range []struct {
		name    string
		command []string
	}{
		{"Python SDK", peers.Python("python_sdk.py")},
		{"fastmcp", peers.Python("python_fastmcp.py")},
		{"TypeScript SDK 1.x", []string{"node", "internal/peers/typescript1.mjs"}},
	} {
		var judged ruleCount
		var launches int
		all, err := b.medians(
			func() (usage, error) { return firstReply(ctx, server.command) },
			func() (u usage, err error) {
				u, judged, launches, err = b.judgeStdio(ctx, defaultRevisions, server.command...)
				return u, err
			},
		)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", server.name, err)
		}
		start, run := all[0].wall, all[1].wall
		slower := ratio(run, start)
		t.row(server.name, judged.String(), strconv.Itoa(launches), seconds(start), seconds(run), verdict(times(slower), slower <= 6))
	}
	return t, nil
}

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
	`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}` + "\n"

// firstReply times a stdio server from its launch to its reply to initialize.
func firstReply(ctx context.Context, command []string) (usage, error) {
	var stderr proctree.Tail
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = &stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return usage{}, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return usage{}, err
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return usage{}, err
	}
	// A failure of either shows in the reply.
	_, _ = io.WriteString(stdin, initialize)
	reply, _ := bufio.NewReader(stdout).ReadString('\n')
	wall := time.Since(start)
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	if !strings.Contains(reply, `"serverInfo"`) {
		return usage{}, fmt.Errorf("the reply to initialize is %q:\n%s", reply, stderr.String())
	}
	return usage{wall: wall}, nil
}
