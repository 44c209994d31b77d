//go:build unix

// Command bench measures the runner and the client beside their peers, and prints the tables
// of docs/performance.md. Run it in suites/interop:
//
//	go run ./cmd/bench [-runs N] [official] [launches] [stdio] [distance] [inputs] [tools] [drivers] [small] [large]
//
// Without a part it runs them all.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
)

type part struct {
	name    string
	measure func(*bench, context.Context) (*table, error)
}

var parts = []part{
	{"official", (*bench).besideOfficial},
	{"launches", (*bench).launches},
	{"stdio", (*bench).quickStarts},
	{"distance", (*bench).distance},
	{"inputs", (*bench).manyInputs},
	{"tools", (*bench).manyTools},
	{"drivers", (*bench).drivers},
	{"small", (*bench).smallCalls},
	{"large", (*bench).largeResults},
}

// roles are the other processes that this program starts itself as, by its first argument.
var roles = map[string]func(args []string) error{
	"as-meter":         meter,
	"as-canned-server": serveCanned,
	"as-tool-server":   serveTools,
}

// bench is what the parts share.
type bench struct {
	runs int
	dir  string // holds what was built
	self string
}

func main() {
	log.SetFlags(0)
	var err error
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		err = roles[os.Args[1]](os.Args[2:])
	} else {
		err = run()
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	var b bench
	flag.IntVar(&b.runs, "runs", 5, "take each median over `N` runs")
	flag.Parse()
	if b.runs < 1 {
		return fmt.Errorf("-runs is %d, and must be at least 1", b.runs)
	}
	chosen, err := choose(flag.Args())
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if err := b.build(ctx); err != nil {
		return err
	}
	machine, err := describeMachine(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("%s The medians are over -runs %d.\n", machine, b.runs)
	for _, part := range chosen {
		table, err := part.measure(&b, ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
		fmt.Print("\n", table)
	}
	return nil
}

func choose(names []string) ([]part, error) {
	if len(names) == 0 {
		return parts, nil
	}
	var chosen []part
	for _, name := range names {
		at := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
		if at < 0 {
			return nil, fmt.Errorf("no part is called %q: choose from official, launches, stdio, distance, inputs, tools, drivers, small and large", name)
		}
		chosen = append(chosen, parts[at])
	}
	return chosen, nil
}

// build builds each program in the module that pins its dependencies.
func (b *bench) build(ctx context.Context) error {
	for module, program := range map[string]string{
		"../..": "./cmd/mcp-conform",
		".":     "github.com/modelcontextprotocol/go-sdk/conformance/everything-server",
	} {
		output, err := exec.CommandContext(ctx, "go", "build", "-C", module, "-buildvcs=false", "-o", b.dir, program).CombinedOutput()
		if err != nil {
			return fmt.Errorf("building %s (run this in suites/interop): %w\n%s", program, err, output)
		}
	}
	return nil
}

func (b *bench) built(program string) string { return filepath.Join(b.dir, program) }
