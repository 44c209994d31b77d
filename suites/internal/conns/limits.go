package conns

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Limits are what a run has learned of a server, and lives within from then on. The zero value is none.
type Limits struct {
	// InTurn is set for a server that fares differently beside the run's other scenarios. They then
	// run one at a time, with one request at a time, and a session that expires is renewed.
	InTurn bool
	// OneProcess is set for a stdio server that cannot run twice at a time. Each launch ends the process before it.
	OneProcess bool
	// NotModern is set once a scenario has seen that the server does not speak 2026-07-28, which saves a launch.
	NotModern atomic.Bool
}

// errNeedsTwo is the outcome of a scenario that cannot do within OneProcess.
const errNeedsTwo = scenario.ExcusedError("it needs two processes at a time, and the server allows one")

// StartOver withdraws all that the pool's scenarios have caused, finds out what has troubled the server,
// and returns the pool for a second pass, in which they take turns.
func (p *Pool) StartOver(ctx context.Context) *Pool {
	p.CloseAll()
	p.withdrawAll()
	p.Server.Forgive()
	p.Limits.InTurn = true
	next := NewPool(p.Setting, nil)
	if p.Server.Transport == features.Stdio {
		next.Limits.OneProcess = next.runsOnce(ctx)
	} else if next.isScattered(ctx) {
		next.Blocked = next.blockedByReplicas()
	}
	return next
}

func (p *Pool) withdrawAll() {
	log := &p.Server.Log
	for _, exchange := range log.FirstOfEachSession(p.Opening.Exchange) {
		p.Server.Withdraw(exchange)
	}
	log.Release(p.Revision)
}

// runsOnce reports whether a second process fails beside a first, or ends it.
func (p *Pool) runsOnce(ctx context.Context) bool {
	began := time.Now()
	first, err := p.Shared(ctx)
	if err != nil {
		return false
	}
	patience := 2*time.Second + 4*time.Since(began) // it may be waiting for a lock
	second, err := p.Dial(ctx, p.Revision)
	if err != nil {
		return false
	}
	second.Taint()
	opened := second.Send(ctx, second.Opening()).WaitAtMost(ctx, patience)
	first.Send(ctx, probe.Request{Method: p.SentinelMethod(), Negative: true}).WaitAtMost(ctx, patience)
	second.Close()
	p.Withdraw(opened)
	p.Server.Forgive()
	return opened.Result() == nil || first.Lost()
}
