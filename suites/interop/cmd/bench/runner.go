//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
)

const officialSuite = "node_modules/@modelcontextprotocol/conformance"

var revisions = []protocol.Revision{protocol.LatestLegacy, protocol.LatestModern}

// defaultRevisions leaves the choice of revisions to the run.
const defaultRevisions protocol.Revision = ""

// ruleCount shows an error verdict, so that no figure hides a rule that was given up.
type ruleCount struct{ judged, errors int }

func (c ruleCount) String() string {
	if c.errors > 0 {
		return fmt.Sprintf("%d, and **%d in error**", c.judged, c.errors)
	}
	return strconv.Itoa(c.judged)
}

func (b *bench) judge(ctx context.Context, revision protocol.Revision, args ...string) (usage, ruleCount, error) {
	return b.judgeWith(ctx, "run", revision, args...)
}

// judgeWith runs the binary, and counts the rules that it judged. A run that was cut short would be
// fast for the wrong reason, so it is an error.
func (b *bench) judgeWith(ctx context.Context, subcommand string, revision protocol.Revision, args ...string) (u usage, rules ruleCount, err error) {
	file := filepath.Join(b.dir, "report.json")
	defer os.Remove(file)
	command := []string{b.built("mcp-conform"), subcommand, "--report", "json=" + file}
	if revision != defaultRevisions {
		command = append(command, "--revision", string(revision))
	}
	u, output, err := b.metered(ctx, append(command, args...)...)
	if err != nil {
		return u, rules, err
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return u, rules, err
	}
	var report reports.Report
	if err := json.Unmarshal(text, &report); err != nil {
		return u, rules, err
	}
	target := report.Targets[0]
	if target.Problem != nil {
		return u, rules, fmt.Errorf("the run did not finish:\n%s", output)
	}
	for _, result := range target.Results {
		if result.Verdict == reports.Error {
			rules.errors++
		} else if result.Verdict != reports.Skip {
			rules.judged++
		}
	}
	return u, rules, nil
}

// judgeStdio is judge for the server that command starts. It also counts the server's launches.
func (b *bench) judgeStdio(ctx context.Context, revision protocol.Revision, command ...string) (u usage, rules ruleCount, launches int, err error) {
	tally := filepath.Join(b.dir, "launches")
	defer os.Remove(tally)
	u, rules, err = b.judge(ctx, revision, slices.Concat([]string{"--", "sh", "-c", `echo >>"$0"; exec "$@"`, tally}, command)...)
	if err != nil {
		return u, rules, 0, err
	}
	lines, err := os.ReadFile(tally)
	return u, rules, bytes.Count(lines, []byte("\n")), err
}

// judging makes a contender of judge.
func (b *bench) judging(ctx context.Context, judged *ruleCount, revision protocol.Revision, args ...string) func() (usage, error) {
	return func() (u usage, err error) {
		u, *judged, err = b.judge(ctx, revision, args...)
		return u, err
	}
}

var officialTotal = regexp.MustCompile(`Total: [1-9]\d* passed`)

func (b *bench) official(ctx context.Context, revision protocol.Revision, url string) (usage, error) {
	u, output, err := b.metered(ctx, "node", officialSuite+"/dist/index.js", "server", "--url", url, "--requirements", string(revision))
	if err == nil && !officialTotal.Match(output) {
		err = fmt.Errorf("the official suite passed nothing:\n%s", output)
	}
	return u, err
}

// eachRevision fills a table, one revision after the other.
func eachRevision(t *table, measure func(protocol.Revision) error) (*table, error) {
	for _, revision := range revisions {
		if err := measure(revision); err != nil {
			return nil, fmt.Errorf("%s: %w", revision, err)
		}
	}
	return t, nil
}

func (b *bench) besideOfficial(ctx context.Context) (*table, error) {
	t := newTable("Beside the official suite", "Revision", "Suite", "Rules judged", "Time", "CPU", "Peak memory", "Time, at most 1/8", "Memory, at most 1/4")
	return eachRevision(t, func(revision protocol.Revision) error {
		server, err := b.startEverything(ctx, revision)
		if err != nil {
			return err
		}
		defer server.stop()
		url := endpoint(server.address)
		var judged [2]ruleCount
		all, err := b.medians(
			func() (usage, error) { return b.official(ctx, revision, url) },
			b.judging(ctx, &judged[0], revision, url),
			b.judging(ctx, &judged[1], revision, "--call-tools", "all", url),
		)
		if err != nil {
			return err
		}
		official := all[0]
		t.row(string(revision), "official", "", seconds(official.wall), seconds(official.cpu), mebibytes(official.peak), "", "")
		for i, name := range []string{"mcp-conform", "mcp-conform `--call-tools all`"} {
			ours := all[i+1]
			faster, smaller := ratio(official.wall, ours.wall), ratio(official.peak, ours.peak)
			t.row(string(revision), name, judged[i].String(), seconds(ours.wall), seconds(ours.cpu), mebibytes(ours.peak),
				verdict(fmt.Sprintf("1/%.1f", faster), faster >= 8), verdict(fmt.Sprintf("1/%.1f", smaller), smaller >= 4))
		}
		return nil
	})
}

func (b *bench) launches(ctx context.Context) (*table, error) {
	t := newTable("Process launches on stdio", "Revision", "Rules judged", "Launches, at most 12")
	return eachRevision(t, func(revision protocol.Revision) error {
		_, judged, launches, err := b.judgeStdio(ctx, revision, b.built("everything-server"))
		t.row(string(revision), judged.String(), verdict(strconv.Itoa(launches), launches <= 12))
		return err
	})
}

func (b *bench) distance(ctx context.Context) (*table, error) {
	t := newTable("A target 100 ms away", "Revision", "Rules judged", "Connections", "Time, at most 5 s")
	return eachRevision(t, func(revision protocol.Revision) error {
		server, err := b.startEverything(ctx, revision)
		if err != nil {
			return err
		}
		defer server.stop()
		proxy, err := startProxy(server.address, 100*time.Millisecond)
		if err != nil {
			return err
		}
		defer proxy.Close()
		var judged ruleCount
		all, err := b.medians(b.judging(ctx, &judged, revision, endpoint(proxy.Addr().String())))
		if err != nil {
			return err
		}
		connections := int(proxy.connections.Load()) / b.runs
		t.row(string(revision), judged.String(), strconv.Itoa(connections), verdict(seconds(all[0].wall), all[0].wall <= 5*time.Second))
		return nil
	})
}

func (b *bench) manyTools(ctx context.Context) (*table, error) {
	counts := []int{100, 1000, 10000}
	var urls []string
	for _, count := range counts {
		server, err := startServer(ctx, b.self, "as-tool-server", strconv.Itoa(count))
		if err != nil {
			return nil, err
		}
		defer server.stop()
		urls = append(urls, endpoint(server.address))
	}
	t := newTable("Many tools", "Revision", "Tools", "Rules judged", "Time", "Peak memory", "Time, at most 12× the row above", "Memory, at most 12×")
	return eachRevision(t, func(revision protocol.Revision) error {
		judged := make([]ruleCount, len(counts))
		var contenders []func() (usage, error)
		for i, url := range urls {
			contenders = append(contenders, b.judging(ctx, &judged[i], revision, url))
		}
		all, err := b.medians(contenders...)
		for i, u := range all {
			var slower, larger string
			if i > 0 {
				wall, peak := ratio(u.wall, all[i-1].wall), ratio(u.peak, all[i-1].peak)
				slower, larger = verdict(times(wall), wall <= 12), verdict(times(peak), peak <= 12)
			}
			t.row(string(revision), strconv.Itoa(counts[i]), judged[i].String(), seconds(u.wall), mebibytes(u.peak), slower, larger)
		}
		return err
	})
}
