// Package launch starts an HTTP server with a shell command, and waits until it answers.
package launch

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"time"

	"github.com/mcpconform/mcp-conform/internal/proctree"
)

const (
	pollInterval = 25 * time.Millisecond
	pollTimeout  = 2 * time.Second
	stopGrace    = 3 * time.Second
	// hurriedGrace is for someone who has pressed Ctrl-C, and is waiting.
	hurriedGrace = 250 * time.Millisecond
	// lastOutput ends the wait for a descendant that could not be found, and still holds the output's pipe.
	lastOutput = 200 * time.Millisecond
)

// Config says what to start, and where it will answer.
type Config struct {
	Command string
	// Env changes this process's environment, as in [proctree.Environ].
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
	address string
	cmd     *exec.Cmd
	tree    *proctree.Tree
	family  proctree.Family
	output  proctree.Tail
	// The pipes are ours, because exec would close its own when the command exits, under a server that it left.
	stdin, stdout *os.File
	drained       chan struct{}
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
	s := &Server{address: address, cmd: shell(config.Command), family: proctree.NewFamily(), drained: make(chan struct{})}
	s.cmd.Env, s.cmd.Dir = proctree.Environ(config.Env), config.Dir
	if err := s.start(); err != nil {
		return nil, &Error{Cause: "the start command could not be run: " + err.Error(), Try: "Check that its working directory exists."}
	}
	if err := s.await(ctx, config); err != nil {
		s.Stop(ctx)
		return nil, err
	}
	return s, nil
}

func (s *Server) start() error {
	// The input stays open, since some development servers exit at its end.
	childIn, stdin, err := os.Pipe()
	if err != nil {
		return err
	}
	defer childIn.Close()
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return errors.Join(err, stdin.Close())
	}
	defer childOut.Close()
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr, s.stdin, s.stdout = childIn, childOut, childOut, stdin, stdout
	if s.tree, err = s.family.Start(s.cmd); err != nil {
		return errors.Join(err, stdin.Close(), stdout.Close())
	}
	go func() {
		defer close(s.drained)
		_, _ = io.Copy(&s.output, stdout)
	}()
	_, _ = stdin.WriteString(goAhead) // a shell that has ended is reported by its status
	return nil
}

// ended reports whether no server can come up any more. A command that succeeded may have left one.
func (s *Server) ended() bool {
	select {
	case <-s.tree.Exited():
		return !s.cmd.ProcessState.Success() || !s.family.Alive()
	default:
		return false
	}
}

func (s *Server) await(ctx context.Context, config Config) error {
	waiting, cancel := context.WithTimeout(ctx, config.Timeout)
	defer cancel()
	for !s.Listens(waiting) || !answers(waiting, config) {
		if s.ended() {
			s.Stop(ctx) // which reads the rest of its output
			return &Error{
				Cause:  fmt.Sprintf("the start command ended before the server answered (%s)", s.tree.Status()),
				Try:    "Run the command by hand. Keep the server in the foreground.",
				Output: s.Output(),
			}
		}
		select {
		case <-waiting.Done():
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return &Error{
				Cause:  fmt.Sprintf("nothing answered at %s within %s of the start command", s.address, config.Timeout),
				Try:    "Check that the URL has the host and port that the server listens on. If it is slow to start, raise --start-timeout.",
				Output: s.Output(),
			}
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// Listens reports whether the server accepts connections.
func (s *Server) Listens(ctx context.Context) bool { return listens(ctx, s.address) }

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

// Ending returns the status of a command whose server no longer listens, and the line of its output that most likely says why.
func (s *Server) Ending(ctx context.Context) (status, reason string) {
	select {
	case <-s.tree.Exited():
		return s.tree.Status(), s.output.Reason()
	case <-time.After(time.Second): // a supervisor outlives the server
	case <-ctx.Done():
	}
	return "it no longer listens", s.output.Reason()
}

// Stop ends the command and its descendants. If ctx has ended, they get little time to clean up.
func (s *Server) Stop(ctx context.Context) {
	grace := stopGrace
	if ctx.Err() != nil {
		grace = hurriedGrace
	}
	s.family.End(grace)
	s.tree.Stop(0, grace) // for a system on which the family cannot be found
	select {
	case <-s.drained:
	case <-time.After(lastOutput):
	}
	_, _ = s.stdin.Close(), s.stdout.Close() // a second Stop finds them closed
}
