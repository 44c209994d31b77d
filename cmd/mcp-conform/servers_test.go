package main

import (
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpconform/mcp-conform/fakeserver"
)

// serve KIND [FAULT...] starts an HTTP server for the rest of the script, and sets $ORIGIN.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	fake, err := fakeserver.New(fakeserver.Options{Faults: args[1:]})
	ts.Check(err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch kind := args[0]; {
		case kind == "html":
			_, _ = io.WriteString(w, "<!doctype html><html><title>Welcome</title></html>")
		case kind == "silent":
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		case kind == "guarded" && (r.Header.Get("Authorization") != "Bearer token-secret" || r.Header.Get("X-Team") != "header-secret"):
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fake.ServeHTTP(w, r)
		}
	}))
	ts.Setenv("ORIGIN", server.URL)
	ts.Defer(func() {
		fake.Close()
		server.Close()
	})
	if args[0] == "closed" {
		server.Close()
	}
}

// silentServer is a stdio server that never answers and ignores the end of its input.
// It holds a connection to $WATCH for as long as it lives.
func silentServer() {
	conn, err := net.Dial("tcp", os.Getenv("WATCH"))
	if err != nil {
		log.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, conn)
}

// watcher follows the silent servers of one script.
type watcher struct {
	listener *net.TCPListener
	conns    []net.Conn
}

// watch listen|started|gone sets $WATCH, waits for a silent server to start,
// or checks that each one that started has ended.
func watch(ts *testscript.TestScript, _ bool, args []string) {
	w, deadline := ts.Value(watcherKey{}).(*watcher), time.Now().Add(20*time.Second)
	switch args[0] {
	case "listen":
		var err error
		w.listener, err = net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		ts.Check(err)
		ts.Defer(func() { w.listener.Close() })
		ts.Setenv("WATCH", w.listener.Addr().String())
	case "started":
		ts.Check(w.listener.SetDeadline(deadline))
		conn, err := w.listener.Accept()
		ts.Check(err)
		ts.Defer(func() { conn.Close() })
		w.conns = append(w.conns, conn)
	case "gone":
		for _, conn := range w.conns {
			ts.Check(conn.SetDeadline(deadline))
			if _, err := conn.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
				ts.Fatalf("the server is still running")
			}
		}
	default:
		ts.Fatalf("usage: watch listen|started|gone")
	}
}

type watcherKey struct{}
