package main

import (
	"bufio"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/pflag"

	"github.com/mcpconform/mcp-conform/fakeserver"
)

// serve-private serves a protected fake over TLS, sets $ORIGIN, and writes its certificate to ca.pem.
func servePrivate(ts *testscript.TestScript, _ bool, _ []string) {
	fake, err := fakeserver.New(fakeserver.Options{Protected: true})
	ts.Check(err)
	server := httptest.NewUnstartedServer(fake)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	ts.Defer(func() {
		fake.Close()
		server.Close()
	})
	ts.Setenv("ORIGIN", server.URL)
	ts.Check(os.WriteFile(ts.MkAbs("ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
}

// port pick|free sets $PORT to a free port, or checks that it is free again.
func port(ts *testscript.TestScript, _ bool, args []string) {
	if args[0] == "pick" {
		ts.Setenv("PORT", "0")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+ts.Getenv("PORT"))
	ts.Check(err)
	ts.Setenv("PORT", fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	ts.Check(listener.Close())
}

// browse runs its arguments as a command, and visits the login page that the command names.
func browse() {
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdout = os.Stdout
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		log.Fatal(err)
	}
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		fmt.Fprintln(os.Stderr, lines.Text())
		if page, found := strings.CutPrefix(lines.Text(), "Log in at "); found {
			if response, err := http.Get(page); err == nil {
				response.Body.Close()
			}
		}
	}
	_ = cmd.Wait() // its code is passed on
	os.Exit(cmd.ProcessState.ExitCode())
}

var configurationPage, _ = filepath.Abs("../../docs/configuration.md")

// example TEXT FILE writes the code block of the configuration page that has TEXT in it.
func example(ts *testscript.TestScript, _ bool, args []string) {
	for _, block := range regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(ts.ReadFile(configurationPage), -1) {
		if strings.Contains(block[1], args[0]) {
			ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(block[1]), 0o600))
			return
		}
	}
	ts.Fatalf("no example has %q", args[0])
}

func TestEveryFlagIsDocumented(t *testing.T) {
	page, err := os.ReadFile(configurationPage)
	if err != nil {
		t.Fatal(err)
	}
	runCommand().Flags().VisitAll(func(flag *pflag.Flag) {
		if !regexp.MustCompile("`--" + flag.Name + "[ `]").Match(page) {
			t.Errorf("docs/configuration.md lacks --%s", flag.Name)
		}
	})
}
