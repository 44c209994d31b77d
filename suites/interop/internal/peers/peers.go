// Package peers builds and starts the real MCP servers that the interop tests talk to.
package peers

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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
	path string // of the endpoint, if not /mcp
}

// With returns the peer with more arguments on HTTP.
func (p Peer) With(args ...string) Peer {
	p.HTTP = slices.Concat(p.HTTP, args)
	return p
}

// Set is every peer.
type Set struct {
	// Everything, Memory and Filesystem are the reference servers from npm.
	Everything, EverythingSSE, Memory, Filesystem Peer
	// BasicApp is the published example of the Apps extension.
	BasicApp Peer
	// These are the small servers beside this file. TypeScript is on version 2 of that SDK.
	GoSDK, MCPGo, TypeScript, TypeScript1        Peer
	PythonSDK, PythonSDKSSE, FastMCP, FastMCPSSE Peer
	// TypeScript1Low has handlers of its own.
	TypeScript1SSE, TypeScript1Low Peer
	// Tracker and Shop have planted bugs, which their flag -fixed repairs.
	Tracker, Shop Peer
	// TwinZod and TwinPydantic are one server in two languages, on stdio. Each takes an argument that picks its SDK.
	TwinZod, TwinPydantic Peer
	// Hostile is the path of the program in the folder hostile, and Binary that of mcp-conform.
	Hostile, Binary string
}

// Build builds the Go peers into dir, which also holds the files of the others.
func Build(ctx context.Context, dir string) (Set, error) {
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", dir, "./internal/peers/gosdk", "./internal/peers/mcpgo",
		"./internal/peers/hostile", "github.com/mcpconform/mcp-conform/cmd/mcp-conform")
	if output, err := build.CombinedOutput(); err != nil {
		return Set{}, fmt.Errorf("building the Go peers: %w\n%s", err, output)
	}
	node, err := nodeCommand()
	if err != nil {
		return Set{}, err
	}
	reference := func(name string, args ...string) []string {
		return isolated(append(node, inModule("node_modules/@modelcontextprotocol/server-"+name+"/dist/index.js")), args...)
	}
	small := func(command ...string) Peer { return Peer{Stdio: isolated(command), HTTP: isolated(command, "-http")} }
	sse := func(command ...string) Peer { return Peer{HTTP: isolated(command, "-sse"), path: "/sse"} }
	return Set{
		Everything:     Peer{Stdio: reference("everything", "stdio"), HTTP: reference("everything", "streamableHttp")},
		EverythingSSE:  Peer{HTTP: reference("everything", "sse"), path: "/sse"},
		Memory:         Peer{Stdio: slices.Insert(reference("memory"), 2, "MEMORY_FILE_PATH="+filepath.Join(dir, "memory.jsonl"))},
		Filesystem:     Peer{Stdio: reference("filesystem", dir)},
		BasicApp:       Peer{Stdio: reference("basic-vanillajs", "--stdio"), HTTP: reference("basic-vanillajs")},
		Hostile:        filepath.Join(dir, "hostile"),
		Binary:         filepath.Join(dir, "mcp-conform"),
		GoSDK:          small(filepath.Join(dir, "gosdk")),
		MCPGo:          small(filepath.Join(dir, "mcpgo")),
		TypeScript:     small(append(node, inModule("internal/peers/typescript.mjs"))...),
		TypeScript1:    small(append(node, inModule("internal/peers/typescript1.mjs"))...),
		TypeScript1SSE: sse(append(node, inModule("internal/peers/typescript1.mjs"))...),
		TypeScript1Low: small(append(node, inModule("internal/peers/typescript1_low.mjs"))...),
		PythonSDK:      small(Python("python_sdk.py")...),
		PythonSDKSSE:   sse(Python("python_sdk.py")...),
		FastMCP:        small(Python("python_fastmcp.py")...),
		FastMCPSSE:     sse(Python("python_fastmcp.py")...),
		Tracker:        small(append(node, inModule("internal/peers/tracker/server.mjs"))...),
		Shop:           small(Python("shop.py")...),
		TwinZod:        Peer{Stdio: isolated(append(node, inModule("internal/peers/twins/server.mjs")))},
		TwinPydantic:   Peer{Stdio: isolated(Python("twins/server.py"))},
	}, nil
}

// Python returns the command that runs a script beside this file. The interpreter is $INTEROP_PYTHON
// or else python3, and needs the packages of environment.yml.
func Python(script string) []string {
	python := cmp.Or(os.Getenv("INTEROP_PYTHON"), "python3")
	if path, err := exec.LookPath(python); err == nil {
		python = path // an isolated command has no PATH
	}
	// By default fastmcp asks the network for a newer version of itself.
	return []string{"env", "FASTMCP_CHECK_FOR_UPDATES=off", "FASTMCP_SHOW_SERVER_BANNER=false", python, inModule("internal/peers/" + script)}
}

// nodeCommand returns the start of a command for [isolated].
func nodeCommand() ([]string, error) {
	node, err := exec.LookPath("node")
	if err != nil {
		return nil, fmt.Errorf("the JavaScript peers need Node.js: %w", err)
	}
	if _, err := os.Stat(inModule("node_modules")); err != nil {
		return nil, fmt.Errorf("run npm ci in suites/interop: %w", err)
	}
	// A run on stdio launches its server many times. Cached code and fewer collections make each launch cheaper.
	return []string{
		"NODE_COMPILE_CACHE=" + inModule("node_modules/.cache/compiled"),
		node, "--min-semi-space-size=32", "-r", inModule("internal/peers/loopback.cjs"),
	}, nil
}

// isolated runs command with no variables but those that it starts with: server-everything has
// a tool that returns its whole environment.
func isolated(command []string, args ...string) []string {
	return append(append([]string{"env", "-i"}, command...), args...)
}

// inModule makes a path absolute. Tests and commands run in the module's folder.
func inModule(name string) string {
	path, _ := filepath.Abs(name) // it fails only without a working directory
	return path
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
		server.URL = "http://" + at + cmp.Or(p.path, "/mcp")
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
