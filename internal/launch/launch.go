// Package launch starts an HTTP server with a shell command, and waits until it answers.
package launch

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/mcpconform/mcp-conform/internal/proctree"
)

const (
	pollInterval = 25 * time.Millisecond
	pollTimeout  = 2 * time.Second
	stopGrace    = 3 * time.Second
	// hurriedGrace is for someone who has pressed Ctrl-C, and is waiting.
	hurriedGrace = 250 * time.Millisecond
)

// Config says what to start, and where it will answer.
type Config struct {
	Command string
	// Env holds KEY=VALUE pairs on top of this process's environment.
	Env          []string
	Dir          string
	URL          string
	RoundTripper http.RoundTripper
	Timeout      time.Duration
}

// Error says why a server did not come up, and what to do about it.
type Error struct {
	Cause, Try string
	// Output is the end of what the command printed.
	Output string
}

func (e *Error) Error() string { return e.Cause }

// Server is a started command.
type Server struct {
	tree   *proctree.Tree
	output proctree.Tail
}

// Start returns once the URL answers. If it fails, with an [*Error] or the cause of ctx, nothing is left running.
func Start(ctx context.Context, config Config) (*Server, error) {
	endpoint, err := url.Parse(config.URL)
	if err != nil {
		return nil, err
	}
	address := net.JoinHostPort(endpoint.Hostname(), cmp.Or(endpoint.Port(), endpoint.Scheme))
	if listens(ctx, address) {
		return nil, &Error{
			Cause: fmt.Sprintf("something already listens at %s, so the start command was not run", address),
			Try:   "Stop it, or choose another port. To judge the server that is running, give --start ''.",
		}
	}
	s, cmd := &Server{}, shell(config.Command)
	cmd.Env, cmd.Dir = append(os.Environ(), config.Env...), config.Dir
	cmd.Stdout, cmd.Stderr = &s.output, &s.output
	// Some development servers exit at the end of their input.
	if _, err = cmd.StdinPipe(); err == nil {
		s.tree, err = proctree.Start(cmd)
	}
	if err != nil {
		return nil, &Error{Cause: "the start command could not be run: " + err.Error(), Try: "Check that its working directory exists."}
	}
	if err := s.await(ctx, config, address); err != nil {
		s.Stop(ctx)
		return nil, err
	}
	return s, nil
}

func (s *Server) await(ctx context.Context, config Config, address string) error {
	waiting, cancel := context.WithTimeout(ctx, config.Timeout)
	defer cancel()
	for !listens(waiting, address) || !answers(waiting, config) {
		select {
		case <-s.tree.Exited():
			return &Error{
				Cause:  fmt.Sprintf("the start command ended before the server answered (%s)", s.tree.Status()),
				Try:    "Run the command by hand. It has to stay in the foreground.",
				Output: s.Output(),
			}
		case <-waiting.Done():
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return &Error{
				Cause:  fmt.Sprintf("nothing answered at %s within %s of the start command", address, config.Timeout),
				Try:    "Check that the URL has the host and port that the server listens on. If it is slow to start, raise --start-timeout.",
				Output: s.Output(),
			}
		case <-time.After(pollInterval):
		}
	}
	return nil
}

func listens(ctx context.Context, address string) bool {
	conn, err := (&net.Dialer{Timeout: pollTimeout}).DialContext(ctx, "tcp", address)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// answers tells a server from a port forwarder with nothing behind it yet, which accepts and hangs up.
// It asks with OPTIONS, which opens no session. Silence and TLS trouble will not pass, and are for the run to name.
func answers(ctx context.Context, config Config) bool {
	attempt, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(attempt, http.MethodOptions, config.URL, nil)
	if err != nil {
		return false
	}
	request.Close = true
	response, err := config.RoundTripper.RoundTrip(request)
	if err != nil {
		silent := attempt.Err() != nil && ctx.Err() == nil
		return silent || errors.As(err, new(*tls.CertificateVerificationError)) || errors.As(err, new(tls.RecordHeaderError))
	}
	response.Body.Close()
	return response.StatusCode != http.StatusServiceUnavailable
}

// Output returns the end of what the command has printed.
func (s *Server) Output() string { return s.output.String() }

// Stop ends the command and its descendants. If ctx has ended, they get little time to clean up.
func (s *Server) Stop(ctx context.Context) {
	grace := stopGrace
	if ctx.Err() != nil {
		grace = hurriedGrace
	}
	s.tree.Stop(0, grace)
}
