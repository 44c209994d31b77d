package fakeserver_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"

	"github.com/mcpconform/mcp-conform/fakeserver"
)

func ExampleStart() {
	server := fakeserver.Start(fakeserver.Options{Replies: fakeserver.JSON, NoSessions: true})
	defer server.Close()

	response, err := http.Post(server.URL, "application/json", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		log.Panic(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	fmt.Println(response.StatusCode, string(body))
	// Output: 200 {"jsonrpc":"2.0","id":1,"result":{}}
}

func ExampleServer_ServeStdio() {
	server, err := fakeserver.New(fakeserver.Options{Faults: []string{"stdout-banner"}})
	if err != nil {
		log.Panic(err)
	}
	defer server.Close()

	stdin := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n")
	if err := server.ServeStdio(context.Background(), stdin, os.Stdout); err != nil {
		log.Panic(err)
	}
	// Output:
	// fakeserver 1.0.0 is running on stdio
	// {"jsonrpc":"2.0","id":1,"result":{}}
}
