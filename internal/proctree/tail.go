package proctree

import (
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	tailBytes = 8 << 10
	tailLines = 20
)

// Tail keeps the end of a process's output, for diagnostics. The zero value is ready to use.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

// Also returns a writer to both t and other, which may be nil.
func (t *Tail) Also(other io.Writer) io.Writer {
	if other == nil {
		return t
	}
	return io.MultiWriter(t, bestEffort{other})
}

// bestEffort hides write errors, which would end the draining and break the process's pipe.
type bestEffort struct{ io.Writer }

func (b bestEffort) Write(data []byte) (int, error) {
	_, _ = b.Writer.Write(data)
	return len(data), nil
}

func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	if excess := len(t.data) - tailBytes; excess > 0 {
		for skipped := 1; skipped < utf8.UTFMax && !utf8.RuneStart(t.data[excess]); skipped++ {
			excess++
		}
		t.data = append(t.data[:0], t.data[excess:]...)
	}
	return len(data), nil
}

// String returns the last lines.
func (t *Tail) String() string {
	lines := strings.Split(t.text(), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}

// styling is what loggers write for a terminal, also into a pipe.
var styling = regexp.MustCompile(`\r|\x1b\[[\d;]*m`)

func (t *Tail) text() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(styling.ReplaceAllString(string(t.data), ""))
}
