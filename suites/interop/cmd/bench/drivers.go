//go:build unix

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/interop/internal/peers"
)

func (b *bench) drivers(ctx context.Context) (*table, error) {
	drivers, err := peers.BuildDrivers(ctx, b.dir)
	if err != nil {
		return nil, err
	}
	t := newTable("Judging a client", "Driver", "Revision", "Rules judged", "Time, at most 30 s")
	for _, driver := range []struct {
		name    string
		command []string
		speaks  []protocol.Revision
	}{
		{"TypeScript", drivers.TypeScript, revisions},
		{"Python", drivers.Python, revisions[:1]},
		{"Go", drivers.Go, revisions},
	} {
		for _, revision := range driver.speaks {
			var judged ruleCount
			all, err := b.medians(func() (u usage, err error) {
				u, judged, err = b.judgeWith(ctx, "client", revision, append([]string{"--"}, driver.command...)...)
				return u, err
			})
			if err != nil {
				return nil, fmt.Errorf("%s, %s: %w", driver.name, revision, err)
			}
			t.row(driver.name, string(revision), judged.String(), verdict(seconds(all[0].wall), all[0].wall <= 30*time.Second))
		}
	}
	return t, nil
}
