//go:build unix

package transport

import (
	"os"
	"syscall"
)

// writerWithoutWaiting returns a function that writes as much as the pipe has room for, and
// returns the rest. pipe must come from os.Pipe, which makes it non-blocking.
func writerWithoutWaiting(pipe *os.File) func(data []byte) (rest []byte) {
	raw, _ := pipe.SyscallConn() // it fails only for a nil file
	return func(data []byte) []byte {
		// After an error all is left, and the ordinary write reports it.
		_ = raw.Write(func(fd uintptr) bool {
			n, _ := syscall.Write(int(fd), data)
			data = data[max(n, 0):]
			return true
		})
		return data
	}
}
