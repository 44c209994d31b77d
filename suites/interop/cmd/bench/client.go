//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"runtime"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
)

// cost is that of one call, in the client's process.
type cost struct {
	time          time.Duration
	allocs, bytes int64
	connections   string // of all calls together
}

// standing is the costs of the contenders, in their order.
type standing struct{ floor, ours, goSDK, mcpGo cost }

// lead is how many times faster ours is than the better peer.
func (s standing) lead() float64 { return ratio(min(s.goSDK.time, s.mcpGo.time), s.ours.time) }

// cells lists one figure for each contender.
func (s standing) cells(figure func(cost) string) string {
	return fmt.Sprintf("%s / **%s** / %s / %s", figure(s.floor), figure(s.ours), figure(s.goSDK), figure(s.mcpGo))
}

const inOrder = " (floor / **mcpclient** / go-sdk / mcp-go)"

func (b *bench) smallCalls(ctx context.Context) (*table, error) {
	t := newTable("A small call"+inOrder, "Revision", "Transport", "Time, µs", "Allocations", "KiB allocated", "Connections",
		"Ahead of both", "Time over the floor's, at most 1.3× (stdio: 2.2×)", "Allocations, at most 30 over the floor's (stdio: 25)")
	return b.eachTransport(ctx, t, smallTool, pace{rounds: 30, calls: 100}, func(over string, s standing) []string {
		mostTime, mostAllocs := 1.3, int64(30)
		if over == overStdio {
			mostTime, mostAllocs = 2.2, 25
		}
		slower, extra := ratio(s.ours.time, s.floor.time), s.ours.allocs-s.floor.allocs
		return []string{
			s.cells(func(c cost) string { return fmt.Sprintf("%.1f", c.time.Seconds()*1e6) }),
			s.cells(func(c cost) string { return fmt.Sprint(c.allocs) }),
			s.cells(func(c cost) string { return fmt.Sprintf("%.1f", float64(c.bytes)/(1<<10)) }),
			s.cells(func(c cost) string { return c.connections }),
			verdict(times(s.lead()), s.lead() > 1), verdict(times(slower), slower <= mostTime), verdict(fmt.Sprintf("%+d", extra), extra <= mostAllocs),
		}
	})
}

func (b *bench) largeResults(ctx context.Context) (*table, error) {
	t := newTable("A 1 MiB result"+inOrder, "Revision", "Transport", "Time, ms", "Allocations", "MiB allocated",
		"Faster than both, at least 3×", "Allocated, at most 4.5× the payload")
	payload, err := protocol.Marshal(textOf(largeTool))
	if err != nil {
		return nil, err
	}
	return b.eachTransport(ctx, t, largeTool, pace{rounds: 5, calls: 4}, func(_ string, s standing) []string {
		copies := ratio(s.ours.bytes, int64(len(payload)))
		return []string{
			s.cells(func(c cost) string { return fmt.Sprintf("%.2f", c.time.Seconds()*1e3) }),
			s.cells(func(c cost) string { return fmt.Sprint(c.allocs) }),
			s.cells(func(c cost) string { return fmt.Sprintf("%.1f", float64(c.bytes)/(1<<20)) }),
			verdict(times(s.lead()), s.lead() >= 3), verdict(times(copies), copies <= 4.5),
		}
	})
}

func (b *bench) eachTransport(ctx context.Context, t *table, tool string, p pace, cells func(over string, s standing) []string) (*table, error) {
	return eachRevision(t, func(revision protocol.Revision) error {
		for _, over := range []string{overJSON, overSSE, overStdio} {
			s, err := b.race(ctx, revision, tool, over, p)
			if err != nil {
				return fmt.Errorf("%s: %w", over, err)
			}
			t.row(append([]string{string(revision), over}, cells(over, s)...)...)
		}
		return nil
	})
}

// race gives each contender a server of its own, and lets them take turns in short rounds.
func (b *bench) race(ctx context.Context, revision protocol.Revision, tool, over string, p pace) (standing, error) {
	callers, addresses := make([]caller, len(contenders)), make([]string, len(contenders))
	for i, contender := range contenders {
		to := canning{revision: revision, tool: tool, command: []string{b.self, "as-canned-server", string(revision), tool, over}}
		if over != overStdio {
			server, err := startServer(ctx, to.command...)
			if err != nil {
				return standing{}, err
			}
			defer server.stop()
			addresses[i], to.url = server.address, endpoint(server.address)
		}
		var err error
		if callers[i], err = contender.connect(ctx, to); err != nil {
			return standing{}, fmt.Errorf("%s: %w", contender.name, err)
		}
		defer callers[i].Close()
	}
	rounds, wants := make([][]cost, len(contenders)), textOf(tool)
	for range b.runs * p.rounds {
		// In a fixed order, one would always inherit the garbage of the same other.
		for _, i := range rand.Perm(len(callers)) {
			c, text, err := round(callers[i], p.calls)
			if err != nil {
				return standing{}, fmt.Errorf("%s: %w", contenders[i].name, err)
			}
			if i > 0 && text != wants {
				return standing{}, fmt.Errorf("%s: the result is %.80q", contenders[i].name, text)
			}
			rounds[i] = append(rounds[i], c)
		}
	}
	var s standing
	for i, into := range []*cost{&s.floor, &s.ours, &s.goSDK, &s.mcpGo} {
		connections, err := connectionsTo(addresses[i])
		if err != nil {
			return standing{}, err
		}
		*into = cost{
			time:   median(rounds[i], func(c cost) time.Duration { return c.time }),
			allocs: median(rounds[i], func(c cost) int64 { return c.allocs }),
			bytes:  median(rounds[i], func(c cost) int64 { return c.bytes }), connections: connections,
		}
	}
	return s, nil
}

// pace is how many rounds make one run, and how many calls one round.
type pace struct{ rounds, calls int }

// round returns the mean cost of some calls, and the last one's text.
func round(c caller, calls int) (_ cost, text string, err error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	for range calls {
		if text, err = c.call(); err != nil {
			return cost{}, "", err
		}
	}
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	mean := func(total uint64) int64 { return (int64(total) + int64(calls)/2) / int64(calls) }
	return cost{time: elapsed / time.Duration(calls), allocs: mean(after.Mallocs - before.Mallocs), bytes: mean(after.TotalAlloc - before.TotalAlloc)}, text, nil
}

func connectionsTo(address string) (string, error) {
	if address == "" {
		return "–", nil
	}
	response, err := http.Get("http://" + address + "/connections")
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	count, err := io.ReadAll(response.Body)
	return string(count), err
}
