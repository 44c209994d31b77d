package peers

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const exampleClients = "../../examples/clients"

// Drivers holds the commands of the example drivers for `mcp-conform client`.
type Drivers struct{ TypeScript, Python, Go []string }

// BuildDrivers makes the example drivers ready to run in dir, on the pinned SDKs.
func BuildDrivers(ctx context.Context, dir string) (Drivers, error) {
	binary := filepath.Join(dir, "driver")
	build := exec.CommandContext(ctx, "go", "build", "-C", exampleClients+"/go", "-buildvcs=false", "-o", binary)
	if output, err := build.CombinedOutput(); err != nil {
		return Drivers{}, fmt.Errorf("building the Go driver: %w\n%s", err, output)
	}
	// Node.js looks for packages beside the script.
	if err := os.CopyFS(dir, os.DirFS(exampleClients+"/typescript")); err != nil {
		return Drivers{}, err
	}
	if err := os.Symlink(inModule("node_modules"), filepath.Join(dir, "node_modules")); err != nil {
		return Drivers{}, err
	}
	return Drivers{
		TypeScript: []string{"node", filepath.Join(dir, "driver.mjs")},
		Python:     slices.Insert(Python("../../"+exampleClients+"/python/driver.py"), 1, "PYTHONDONTWRITEBYTECODE=1"),
		Go:         []string{binary},
	}, nil
}
