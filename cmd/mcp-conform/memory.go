package main

import (
	"os"
	"runtime/debug"
)

// tuneCollector trades a little time for a lower peak, unless the user has tuned the runtime.
func tuneCollector(maxTrafficMiB int) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(75)
	// Near this the collector works harder, instead of letting a heap that a server has filled grow further.
	debug.SetMemoryLimit(int64(maxTrafficMiB)<<20*3/2 + 20<<20)
}
