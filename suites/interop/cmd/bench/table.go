//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// table is a Markdown table under a heading.
type table struct{ strings.Builder }

func newTable(title string, columns ...string) *table {
	t := &table{}
	fmt.Fprintf(t, "### %s\n\n", title)
	t.row(columns...)
	t.WriteString(strings.Repeat("|---", len(columns)) + "|\n")
	return t
}

func (t *table) row(cells ...string) { t.WriteString("| " + strings.Join(cells, " | ") + " |\n") }

func verdict(target string, met bool) string {
	if met {
		return target + ": met"
	}
	return target + ": **missed**"
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }
func mebibytes(bytes int64) string   { return fmt.Sprintf("%.0f MiB", float64(bytes)/(1<<20)) }
func times(factor float64) string    { return fmt.Sprintf("%.2f×", factor) }

func ratio[N ~int64](a, b N) float64 { return float64(a) / float64(b) }

func median[Sample any, N cmp.Ordered](samples []Sample, of func(Sample) N) N {
	values := make([]N, len(samples))
	for i, sample := range samples {
		values[i] = of(sample)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// describeMachine returns a paragraph with the hardware and every version that a figure depends on.
func describeMachine(ctx context.Context) (string, error) {
	node, err := exec.CommandContext(ctx, "node", "--version").Output()
	if err != nil {
		return "", fmt.Errorf("the official suite needs Node.js 24: %w", err)
	}
	manifest, err := os.ReadFile(officialSuite + "/package.json")
	if err != nil {
		return "", fmt.Errorf("run npm ci in suites/interop: %w", err)
	}
	var suite struct {
		Version string `json:"version"`
	}
	if err := json.Unmarshal(manifest, &suite); err != nil {
		return "", err
	}
	modules, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Version}}",
		"github.com/modelcontextprotocol/go-sdk", "github.com/mark3labs/mcp-go").Output()
	if err != nil {
		return "", fmt.Errorf("go list: %w", err)
	}
	goSDK, mcpGo, _ := strings.Cut(strings.TrimSpace(string(modules)), "\n")
	return fmt.Sprintf("Measured on %s, %d cores, %s/%s, with %s, Node.js %s,\nthe official suite %s, go-sdk %s and mcp-go %s.",
		processor(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version(),
		strings.TrimSpace(string(node)), suite.Version, goSDK, mcpGo), nil
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if name := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); name != nil {
		return string(name[1])
	}
	return "an unnamed processor"
}
