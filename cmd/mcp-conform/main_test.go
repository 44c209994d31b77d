package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"mcp-conform": main,
		"silent":      silentServer,
		"fragile":     fragileServer,
		"driver":      driver,
		"sloppy":      sloppy,
		"browse":      browse,
		"tattler":     tattlerOnStdio,
		"dies": func() {
			fmt.Fprintln(os.Stderr, "Error: DATABASE_URL is not set")
			os.Exit(7)
		},
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0") // or each process lingers for a second
			env.Values[watcherKey{}] = &watcher{}
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "nohup" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return signal.Ignored(syscall.SIGHUP), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":         exits,
			"example":       example,
			"port":          port,
			"serve-private": servePrivate,
			"every-format":  everyFormat,
			"paste":         paste,
			"resave":        resave,
			"serve-echo":    serveEcho,
			"serve-script":  serveScript,
			"serve":         serve,
			"watch":         watch,
		},
	})
}

// exits CODE COMMAND... runs a command and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
