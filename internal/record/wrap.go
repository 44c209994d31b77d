package record

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/mcpconform/mcp-conform/internal/proctree"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

const (
	// quietAfterExit ends the wait for a descendant that left the tree, and still holds stdout.
	quietAfterExit = 250 * time.Millisecond
	// maxLineBytes is more than a file takes, so a longer line ends the recording and is not kept in memory.
	maxLineBytes = 100 << 20
)

// Host is the side of a stdio conversation that launched the wrapper.
type Host struct {
	In io.Reader
	// Out is closed when the server closes its own.
	Out     io.WriteCloser
	Signals <-chan os.Signal
}

// Wrap runs cmd between host and tap, until it ends. It returns the status to exit with:
// that of cmd, or 128 and the number of the signal that killed it.
func Wrap(cmd *exec.Cmd, host Host, tap *transcript.Tap) (int, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	// This pipe is ours, because Wait would close that of exec with lines still unread.
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return 0, errors.Join(err, stdin.Close())
	}
	cmd.Stdout = childOut
	dieWithParent(cmd)
	tree, err := proctree.Start(cmd)
	_ = childOut.Close() // the child has its own
	if err != nil {
		return 0, errors.Join(err, stdout.Close())
	}
	tap.Record(transcript.Entry{Kind: transcript.Started})

	go func() {
		pass(stdin, host.In, tap, transcript.Sent)
		_ = stdin.Close()
	}()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		pass(host.Out, outputOf{stdout, tree}, tap, transcript.Received)
		_, _ = stdout.Close(), host.Out.Close() // whichever side is left learns that the other has gone
	}()
	for running := true; running; {
		select {
		case signal := <-host.Signals:
			tree.Signal(signal)
		case <-tree.Exited():
			running = false
		}
	}
	outputOf{stdout, tree}.limitWait()
	select {
	case <-drained:
	case <-host.Signals: // the host has stopped reading
	}
	tap.Record(transcript.Entry{Kind: transcript.Ended, Note: tree.Status()})
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

// pass copies bytes as they come. It records them before it passes them on, so that an answer never precedes its question.
func pass(to io.Writer, from io.Reader, tap *transcript.Tap, kind transcript.Kind) {
	recorded := &lines{tap: tap, kind: kind, maxBytes: maxLineBytes}
	defer recorded.flush()
	_, _ = io.Copy(io.MultiWriter(recorded, to), from) // either side has gone
}

type outputOf struct {
	pipe *os.File
	tree *proctree.Tree
}

func (o outputOf) Read(buffer []byte) (int, error) {
	o.limitWait()
	return o.pipe.Read(buffer)
}

func (o outputOf) limitWait() {
	select {
	case <-o.tree.Exited():
		// Windows pipes have no deadlines; there the job object leaves no holder alive.
		_ = o.pipe.SetReadDeadline(time.Now().Add(quietAfterExit))
	default:
	}
}
