// Command fakestdio serves a fake on stdio, with the options that are in its environment as JSON.
// The tests launch it thousands of times, and it starts much faster than their own binary.
package main

import (
	"context"
	"log"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/mcpconform/mcp-conform/fakeserver"
)

func main() {
	var options fakeserver.Options
	if err := json.Unmarshal([]byte(os.Getenv("FAKE_OPTIONS")), &options); err != nil {
		log.Fatal(err)
	}
	server, err := fakeserver.New(options)
	if err == nil {
		err = server.ServeStdio(context.Background(), os.Stdin, os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}
