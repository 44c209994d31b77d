// Package peers builds and starts the real MCP servers that the interop tests talk to.
package peers

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/mcpconform/mcp-conform/internal/proctree"
)

// announcement starts the line of stdout on which an HTTP peer gives its address.
const announcement = "peer listening at "

// Peer is a server program that is ready to run.
type Peer struct {
	// Stdio is the command that serves on stdin and stdout.
	Stdio []string
	// HTTP is the command that serves /mcp on a free loopback port, and announces it.
	HTTP []string
}

// Everything returns @modelcontextprotocol/server-everything, as npm ci installed it.
func Everything() (Peer, error) {
	script := inModule("node_modules/@modelcontextprotocol/server-everything/dist/index.js")
	node, err := nodeCommand(script)
	if err != nil {
		return Peer{}, err
	}
	return Peer{Stdio: isolated(node, "stdio"), HTTP: isolated(node, "streamableHttp")}, nil
}

// GoSDK builds the server in ./gosdk into dir.
func GoSDK(ctx context.Context, dir string) (Peer, error) {
	binary := filepath.Join(dir, "gosdk")
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", binary, "./internal/peers/gosdk")
	build.Dir = inModule(".")
	if output, err := build.CombinedOutput(); err != nil {
		return Peer{}, fmt.Errorf("building the go-sdk peer: %w\n%s", err, output)
	}
	return Peer{Stdio: isolated([]string{binary}), HTTP: isolated([]string{binary}, "-http")}, nil
}

func nodeCommand(script string) ([]string, error) {
	node, err := exec.LookPath("node")
	if err != nil {
		return nil, fmt.Errorf("the JavaScript peers need Node.js: %w", err)
	}
	if _, err := os.Stat(script); err != nil {
		return nil, fmt.Errorf("run npm ci in suites/interop: %w", err)
	}
	return []string{node, "-r", inModule("internal/peers/loopback.cjs"), script}, nil
}

// isolated runs command with an empty environment: server-everything has a tool that
// returns all of its own.
func isolated(command []string, args ...string) []string {
	return append(append([]string{"env", "-i"}, command...), args...)
}

func inModule(name string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", filepath.FromSlash(name))
}

// Server is a running HTTP peer.
type Server struct {
	// URL is the MCP endpoint.
	URL  string
	tree *proctree.Tree
}

// Start starts the peer on HTTP, and returns once it listens. ctx bounds only the wait.
func (p Peer) Start(ctx context.Context) (*Server, error) {
	var stderr proctree.Tail
	stdout, stdoutWriter := io.Pipe()
	cmd := exec.Command(p.HTTP[0], p.HTTP[1:]...)
	cmd.Stdout, cmd.Stderr = stdoutWriter, &stderr
	tree, err := proctree.Start(cmd)
	if err != nil {
		return nil, err
	}
	go func() {
		<-tree.Exited()
		stdoutWriter.Close()
	}()
	address := make(chan string, 1)
	go readAddress(stdout, address)

	server := &Server{tree: tree}
	select {
	case at := <-address:
		server.URL = "http://" + at + "/mcp"
		return server, nil
	case <-tree.Exited():
		return nil, fmt.Errorf("the peer ended before it listened (%s):\n%s", tree.Status(), stderr.String())
	case <-ctx.Done():
		server.Close()
		return nil, fmt.Errorf("waiting for the peer to listen: %w\n%s", ctx.Err(), stderr.String())
	}
}

// readAddress reads stdout to its end, so that a peer that logs there never blocks.
func readAddress(stdout io.Reader, address chan<- string) {
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if at, found := strings.CutPrefix(lines.Text(), announcement); found {
			address <- at
			break
		}
	}
	_, _ = io.Copy(io.Discard, stdout)
}

// Close ends the peer and its descendants.
func (s *Server) Close() { s.tree.Stop(0, time.Second) }
