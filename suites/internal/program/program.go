// Package program runs a client that is told where its server is, and goes through one routine:
// connect, list the tools, call each with {}, close.
package program

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/internal/proctree"
)

// Server is where a program finds its server.
type Server struct {
	Transport features.Transport
	// Address is a URL. On stdio it is the HOST:PORT of a socket that stands for the server's pipes.
	Address string
}

// End is how a program has ended.
type End struct {
	// Failure finishes the sentence "the client …". It is empty for a clean end.
	Failure string
	// Unstarted is set if it has never run.
	Unstarted bool
	// Output is the end of what it has printed, and Reason the line that most likely explains a failure.
	Output, Reason string
}

// Program returns when the client has ended, and ends it when ctx does.
type Program func(ctx context.Context, server Server) End

// Command returns the program that runs words with one more argument: the URL, or on stdio the path of a
// server. That server is a script which runs relay with the socket's address.
func Command(words, relay []string) Program {
	return func(ctx context.Context, server Server) End {
		argument := server.Address
		if server.Transport == features.Stdio {
			dir, err := os.MkdirTemp("", "mcp-conform-")
			if err == nil {
				defer os.RemoveAll(dir)
				argument, err = writeScript(dir, slices.Concat(relay, []string{server.Address}))
			}
			if err != nil {
				return End{Failure: "could not be given a server: " + err.Error(), Unstarted: true}
			}
		}
		return run(ctx, slices.Concat(words, []string{argument}))
	}
}

func run(ctx context.Context, words []string) End {
	var output proctree.Tail
	cmd, family := proctree.Command(words, nil, ""), proctree.NewFamily()
	cmd.Stdout, cmd.Stderr = &output, &output
	process, err := family.Start(cmd)
	if err != nil {
		return End{Failure: "could not be started: " + err.Error(), Unstarted: true}
	}
	select {
	case <-process.Exited():
	case <-ctx.Done():
	}
	process.Stop(0, proctree.DaemonGrace)
	family.End(proctree.DaemonGrace)
	end := End{Output: output.String(), Reason: output.Reason()}
	if !cmd.ProcessState.Success() {
		end.Failure = "ended with " + process.Status()
	}
	return end
}

// writeScript makes one word of a command, so that a client need not split it.
func writeScript(dir string, words []string) (path string, _ error) {
	path, text := filepath.Join(dir, "server"), "#!/bin/sh\nexec "+plaintext.ShellLine(words)
	if runtime.GOOS == "windows" {
		path, text = path+".cmd", "@"
		for _, word := range words {
			text += ` "` + strings.ReplaceAll(word, "%", "%%") + `"`
		}
	}
	// A fork while the file is open for writing would make it busy for the client.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return path, os.WriteFile(path, []byte(text+"\n"), 0o700)
}
