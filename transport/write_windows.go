package transport

import "os"

// writerWithoutWaiting returns nil: a write to a pipe on Windows may always block.
func writerWithoutWaiting(*os.File) func(data []byte) (rest []byte) { return nil }
