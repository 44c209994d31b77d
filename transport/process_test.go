package transport_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/transport"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

const roleVariable = "TRANSPORT_TEST_ROLE"

// TestMain lets the test binary stand in for a server.
func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "":
		m.Run()
	case "echo":
		fmt.Fprint(os.Stderr, strings.Repeat("more than a pipe holds\n", 20_000))
		_, _ = io.Copy(os.Stdout, os.Stdin)
		fmt.Println("goodbye")
	case "deaf":
		time.Sleep(time.Minute)
	case "crash":
		fmt.Println("last words")
		fmt.Fprintln(os.Stderr, "no such module")
		os.Exit(3)
	case "launcher", "stubborn launcher":
		grandchild := child("grandchild", os.Args[1])
		grandchild.Stdout, grandchild.Stderr = os.Stdout, os.Stderr
		_ = grandchild.Start()
		if os.Getenv(roleVariable) == "launcher" {
			_, _ = io.Copy(io.Discard, os.Stdin)
			return
		}
		signal.Ignore(syscall.SIGTERM)
		time.Sleep(time.Minute)
	case "grandchild":
		signal.Ignore(syscall.SIGTERM)
		// The connection shows the spec that this process lives, and ends it if the spec fails.
		if conn, err := net.Dial("tcp", os.Args[1]); err == nil {
			_, _ = io.Copy(io.Discard, conn)
		}
	}
}

func child(role string, args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	// By default the race detector delays an exit by a second.
	cmd.Env = append(os.Environ(), roleVariable+"="+role, "GORACE=atexit_sleep_ms=0")
	return cmd
}

func start(cmd *exec.Cmd, options transport.StreamOptions) *transport.Process {
	GinkgoHelper()
	process, err := transport.StartProcess(cmd, options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(process.Close)
	return process
}

var _ = Describe("Process", func() {
	It("drains stderr, and records the conversation to its end", func(ctx SpecContext) {
		var story []string
		tap := transcript.NewRecorder(func(e transcript.Entry) {
			story = append(story, fmt.Sprintf("%s %s%s", e.Kind, e.Data, e.Note))
		}).NewTap()
		process := start(child("echo"), transport.StreamOptions{Tap: tap})
		Expect(process.Send(ctx, []byte("[1]"))).To(Succeed())
		Expect(process.Receive(ctx)).To(BeEquivalentTo("[1]"))
		Expect(process.Close()).To(Succeed())
		Expect(story).To(HaveExactElements("started ", "sent [1]\n", "received [1]\n", "received goodbye\n", "ended exit status 0"))
		Expect(process.Stderr()).To(HaveSuffix("more than a pipe holds"))
	})

	It("gives the last output of a process that died, then its status and stderr", func(ctx SpecContext) {
		process := start(child("crash"), transport.StreamOptions{})
		<-process.Exited()
		Expect(process.Receive(ctx)).To(BeEquivalentTo("last words"))
		_, err := process.Receive(ctx)
		exit, _ := errors.AsType[*transport.ExitError](err)
		Expect(exit).To(Equal(&transport.ExitError{Status: "exit status 3", Stderr: "no such module", Reason: "no such module"}))
		Expect(process.Send(ctx, []byte("{}"))).To(And(MatchError(transport.ErrClosed), MatchError(ContainSubstring("no such module"))))
	})

	It("writes a message that is more than the pipe holds whole, and the next one after it", func(ctx SpecContext) {
		process, long := start(child("echo"), transport.StreamOptions{}), strings.Repeat("0123456789", 30_000)
		Expect(process.Send(ctx, []byte(long))).To(Succeed())
		Expect(process.Send(ctx, []byte("next"))).To(Succeed())
		line, err := process.Receive(ctx)
		Expect(string(line) == long).To(BeTrue(), "%d bytes, and the error %v", len(line), err)
		Expect(process.Receive(ctx)).To(BeEquivalentTo("next"))
	})

	It("stops waiting for a process that does not read", func(ctx SpecContext) {
		brief, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		defer cancel()
		Expect(start(child("deaf"), transport.StreamOptions{}).Send(brief, make([]byte, 2<<20))).To(MatchError(context.DeadlineExceeded))
	})

	It("reports a command that does not exist", func() {
		Expect(transport.StartProcess(exec.Command("no-such-mcp-server"), transport.StreamOptions{})).Error().To(MatchError(exec.ErrNotFound))
	})

	DescribeTable("ends the whole tree on Close",
		func(ctx SpecContext, role string) {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(listener.Close)
			process := start(child(role, listener.Addr().String()), transport.StreamOptions{})
			grandchild, err := listener.Accept()
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(grandchild.Close)

			if role == "stubborn launcher" {
				brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
				defer cancel()
				Expect(process.Send(brief, make([]byte, 1<<20))).To(MatchError(context.DeadlineExceeded))
			}
			Expect(process.Close()).To(Succeed())
			Expect(process.Exited()).To(BeClosed())
			Expect(grandchild.SetReadDeadline(time.Now().Add(10 * time.Second))).To(Succeed())
			Expect(grandchild.Read(make([]byte, 1))).Error().To(And(HaveOccurred(), Not(MatchError(os.ErrDeadlineExceeded))))
		},
		Entry("when the launcher leaves a grandchild holding the pipes", "launcher"),
		Entry("when it reads no input and ignores SIGTERM", "stubborn launcher"),
	)
})
