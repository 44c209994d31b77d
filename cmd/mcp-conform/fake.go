package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/wirelog"
	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/internal/record"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// lastWords bounds the wait for replies that are under way when a server stops.
const lastWords = 250 * time.Millisecond

type fakeFlags struct {
	address, script, replay               string
	stdio, quiet, listFaults, jsonReplies bool
	logHeaders, requireReactions          bool
	judge                                 judgeFlags
	revision                              protocol.Revision
	options                               fakeserver.Options
}

func fakeCommand() *cobra.Command {
	var f fakeFlags
	cmd := &cobra.Command{
		Use:   "fake",
		Short: "Serve a correct MCP server, or one that follows a script or has a fault",
		Long: `Serve a correct MCP server, or one that follows a script or has a fault.
On HTTP it prints its URL, then the one for HTTP+SSE, and serves until it is interrupted
or the script exits. It logs each message on stderr.

With --judge it then reports on what its client sent, with the reports and exit codes of run.`,
		Example: `  mcp-conform fake --listen 127.0.0.1:3000
  mcp-conform fake --script flaky.yaml --revision 2025-11-25
  mcp-conform fake --stdio --fault stdout-banner
  mcp-conform fake --listen 127.0.0.1:3000 --judge
  mcp-conform fake --list-faults`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.listFaults {
				return listFaults(cmd.OutOrStdout())
			}
			return f.serve(cmd)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.address, "listen", "127.0.0.1:0", "serve HTTP on `ADDR`; port 0 picks a free one")
	flags.BoolVar(&f.stdio, "stdio", false, "serve on stdin and stdout")
	flags.StringVar(&f.script, "script", "", "offer and do what the YAML `FILE` says")
	flags.StringVar(&f.replay, "replay", "", "answer from the recording in `FILE`")
	flags.StringArrayVar(&f.options.Faults, "fault", nil, "misbehave in the way called `NAME` (repeatable)")
	flags.BoolVar(&f.listFaults, "list-faults", false, "say what each fault does and which rule it breaks")
	flags.Var(oneOf(&f.revision, protocol.Revisions()...), "revision", "speak only `REVISION` (default: all of them)")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "log nothing")
	flags.BoolVar(&f.logHeaders, "log-headers", false, "log the headers of each request too, without credentials")
	flags.BoolVar(&f.requireReactions, "require-reactions", false, "exit 1 if a reaction of the script has never run")
	flags.IntVar(&f.options.PageSize, "page-size", 2, "put at most `N` entries on a page of a list")
	flags.BoolVar(&f.jsonReplies, "json-replies", false, "reply with JSON where no event stream is needed")
	flags.BoolVar(&f.options.Tasks, "tasks", false, "add tools that run as tasks")
	flags.BoolVar(&f.options.Apps, "apps", false, "add a tool that has a view")
	flags.BoolVar(&f.options.Protected, "protected", false, "require OAuth; the token "+fakeserver.Token+" is always accepted")
	f.judge.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("quiet", "log-headers")
	for _, httpOnly := range []string{"listen", "protected", "json-replies", "log-headers"} {
		cmd.MarkFlagsMutuallyExclusive(httpOnly, "stdio")
	}
	for _, recorded := range []string{"script", "fault", "revision", "page-size", "json-replies"} {
		cmd.MarkFlagsMutuallyExclusive(recorded, "replay")
	}
	return cmd
}

func (f *fakeFlags) serve(cmd *cobra.Command) error {
	if f.requireReactions && f.script == "" {
		return errors.New("--require-reactions needs a --script")
	}
	if err := f.judge.prepare(cmd, usedFile{f.script, "the script"}, usedFile{f.replay, "the recording"}); err != nil {
		return err
	}
	server, err := f.newServer(cmd)
	if err != nil {
		return err
	}
	defer server.Close()
	if !f.quiet {
		f.noteIdleFaults(cmd.ErrOrStderr())
	}
	reportTo := cmd.OutOrStdout()
	if f.stdio {
		reportTo, err = cmd.ErrOrStderr(), f.onStdio(cmd, server)
	} else {
		err = f.onHTTP(cmd, server)
	}
	unused := server.CheckReactionsUsed()
	if unused != nil && (!f.quiet || f.requireReactions) {
		cmd.PrintErrln(unused)
	}
	exit, scripted := errors.AsType[*fakeserver.ExitError](err)
	if err != nil && !scripted && cmd.Context().Err() == nil { // a signal is the ordinary way to stop
		return err
	}
	switch verdict := f.judge.conclude(cmd, reportTo); {
	case verdict != nil:
		return verdict
	case scripted && exit.Code != 0:
		return exitError(exit.Code)
	case unused != nil && f.requireReactions:
		return exitError(reports.Findings)
	}
	return nil
}

// tap returns what logs the traffic and keeps it for --judge, or nil if neither is wanted.
func (f *fakeFlags) tap(cmd *cobra.Command) *transcript.Tap {
	if f.quiet && !f.judge.on {
		return nil
	}
	log := &wirelog.Log{Out: cmd.ErrOrStderr(), Paths: []string{"/mcp", "/sse", "/message"}, Headers: f.logHeaders}
	return transcript.NewRecorder(func(entry transcript.Entry) {
		if f.judge.keep(entry); !f.quiet {
			log.Add(entry)
		}
	}).NewTap()
}

func (f *fakeFlags) newServer(cmd *cobra.Command) (*fakeserver.Server, error) {
	options := f.options
	if options.PageSize < 1 {
		return nil, errors.New("--page-size has to be above zero")
	}
	if f.revision != "" {
		options.Revisions = []protocol.Revision{f.revision}
	}
	if f.jsonReplies {
		options.Replies = fakeserver.JSON
	}
	if cmd.Flags().Changed("script") {
		var err error
		if options.Script, err = fakeserver.ReadScript(f.script); err != nil {
			cmd.PrintErrln(err) // bare, so that an editor can follow FILE:LINE
			return nil, exitError(exitUsage)
		}
	}
	if cmd.Flags().Changed("replay") {
		recording, err := readRecording(cmd, f.replay)
		if err != nil {
			return nil, err
		}
		options.Replay = append([]transcript.Entry{}, recording...) // an empty one is refused, where nil is none
	}
	return fakeserver.New(options)
}

func (f *fakeFlags) onStdio(cmd *cobra.Command, server *fakeserver.Server) error {
	tap := f.tap(cmd)
	if tap == nil {
		return server.ServeStdio(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
	}
	in, out, end := record.Stdio(cmd.InOrStdin(), cmd.OutOrStdout(), tap)
	defer end()
	return server.ServeStdio(cmd.Context(), in, out)
}

func (f *fakeFlags) onHTTP(cmd *cobra.Command, server *fakeserver.Server) error {
	handler, paths := http.Handler(server), []string{"/mcp", "/sse"}
	if tap := f.tap(cmd); tap != nil {
		handler = record.Handler(server, tap)
	}
	if f.revision.Modern() {
		paths = paths[:1]
	}
	defer context.AfterFunc(cmd.Context(), server.Close)()
	ctx, stop := context.WithCancelCause(context.Background())
	go func() { stop(server.Wait()) }()
	return serveHTTP(ctx, handler, f.address, cmd.OutOrStdout(), paths...)
}

// serveHTTP prints the URL of each path once it listens. It serves until ctx ends, and returns the cause.
func serveHTTP(ctx context.Context, handler http.Handler, address string, out io.Writer, paths ...string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return errors.New("--listen takes HOST:PORT or :PORT")
	}
	if host == "" {
		host = "127.0.0.1" // every interface has to be asked for by name
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return err
	}
	var urls strings.Builder
	for _, path := range paths {
		fmt.Fprintf(&urls, "http://%s%s\n", listener.Addr(), path)
	}
	fmt.Fprint(out, urls.String()) // in one write, since a reader may leave after the first line

	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWords)
		defer cancel()
		_ = server.Shutdown(patience) // Close cuts what is left
		return context.Cause(ctx)
	}
}
