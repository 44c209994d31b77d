package main

import (
	"context"
	"io"
	"net"

	"github.com/spf13/cobra"
)

// relayCommand is the server that a client starts under `client --stdio`. The real one runs in the judging process.
func relayCommand() *cobra.Command {
	return &cobra.Command{
		Use: "relay ADDR", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			socket, err := net.Dial("tcp", args[0])
			if err != nil {
				return err
			}
			defer socket.Close()
			defer context.AfterFunc(cmd.Context(), func() { socket.Close() })()
			go func() {
				_, _ = io.Copy(socket, cmd.InOrStdin()) // it ends with either side
				_ = socket.(*net.TCPConn).CloseWrite()
			}()
			_, _ = io.Copy(cmd.OutOrStdout(), socket)
			return nil
		},
	}
}
