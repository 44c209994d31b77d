package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/fakeserver"
)

func fakeCommand() *cobra.Command {
	var (
		address string
		stdio   bool
		options fakeserver.Options
	)
	cmd := &cobra.Command{
		Use:   "fake",
		Short: "Serve a correct MCP server, or one with chosen faults",
		Long: `Serve a correct MCP server, or one with chosen faults.
On HTTP it prints its URL, and serves until it is interrupted.`,
		Example: `  mcp-conform fake --listen 127.0.0.1:3000
  mcp-conform run -- mcp-conform fake --stdio`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			server, err := fakeserver.New(options)
			if err != nil {
				return err
			}
			defer server.Close()
			if stdio {
				err = server.ServeStdio(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
			} else {
				err = serveHTTP(cmd.Context(), server, address, cmd.OutOrStdout())
			}
			if cmd.Context().Err() != nil {
				return nil // a signal is the ordinary way to stop
			}
			return err
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:0", "serve HTTP on `ADDR`; port 0 picks a free one")
	cmd.Flags().BoolVar(&stdio, "stdio", false, "serve on stdin and stdout")
	cmd.Flags().StringArrayVar(&options.Faults, "fault", nil, "misbehave in the way called `NAME` (repeatable)")
	cmd.Flags().BoolVar(&options.Protected, "protected", false, "require OAuth; the token "+fakeserver.Token+" is always accepted")
	cmd.MarkFlagsMutuallyExclusive("listen", "stdio")
	cmd.MarkFlagsMutuallyExclusive("protected", "stdio")
	return cmd
}

// serveHTTP prints the URL once it listens, and serves until ctx ends.
func serveHTTP(ctx context.Context, handler http.Handler, address string, out io.Writer) error {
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
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	fmt.Fprintf(out, "http://%s/mcp\n", listener.Addr())
	return server.Serve(listener)
}
