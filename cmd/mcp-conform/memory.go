package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneCollector trades a little time for a lower peak, unless the user has tuned the runtime.
func tuneCollector(maxTrafficMiB int) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	// Any run's heap reaches 12 MiB, so collecting below that saves nothing.
	debug.SetGCPercent(300)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, 50)
	// Near this the collector works harder, instead of letting a heap that a server has filled grow further.
	debug.SetMemoryLimit(int64(maxTrafficMiB)<<20*3/2 + 20<<20)
}
