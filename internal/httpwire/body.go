package httpwire

import (
	"io"
	"time"
)

// linger is how long the unwanted rest of a body may take before its connection is given up.
const linger = 100 * time.Millisecond

// Discard closes body, after reading a short rest of it so that its connection can be reused.
func Discard(body io.ReadCloser) {
	giveUp := time.AfterFunc(linger, func() { _ = body.Close() })
	_, _ = io.CopyN(io.Discard, body, 64<<10)
	if giveUp.Stop() {
		_ = body.Close()
	}
}
