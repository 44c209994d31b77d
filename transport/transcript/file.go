package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/textfile"
)

// FormatVersion is the version of the file format that Writer writes.
const FormatVersion = 1

// Redacted stands in a recording where a secret was.
const Redacted = "[redacted]"

const (
	formatName = "mcp-conform-transcript"
	// maxLineBytes holds the largest message that a transport takes, escaped.
	maxLineBytes = 96 << 20
)

// heading is the first line of a file.
type heading struct {
	Format  string `json:"format"`
	Version int    `json:"formatVersion"`
}

// line is an Entry as it is stored.
type line struct {
	Milliseconds float64     `json:"ms"`
	Conn         int         `json:"conn"`
	Stream       int         `json:"stream,omitzero"`
	Kind         Kind        `json:"kind"`
	Method       string      `json:"method,omitzero"`
	URL          string      `json:"url,omitzero"`
	Status       int         `json:"status,omitzero"`
	Header       http.Header `json:"header,omitempty"`
	Text         string      `json:"text,omitzero"`
	Base64       []byte      `json:"base64,omitempty"` // instead of Text, for bytes that are not UTF-8
	Note         string      `json:"note,omitzero"`
	Call         int         `json:"call,omitzero"`
	Negative     bool        `json:"exotic,omitzero"`
}

// Writer writes a transcript as JSON Lines. Each entry is one write, so a recorder that is
// killed loses at most its last line.
type Writer struct{ out io.Writer }

// NewWriter starts a file on out. Entries are written as they are, with any credentials in them.
func NewWriter(out io.Writer) (*Writer, error) {
	w := &Writer{out: out}
	return w, w.writeLine(heading{formatName, FormatVersion})
}

// Write appends an entry. Times are kept to the microsecond.
func (w *Writer) Write(entry Entry) error {
	stored := line{
		Milliseconds: float64(entry.At.Microseconds()) / 1000, Conn: entry.Conn, Stream: entry.Stream, Kind: entry.Kind,
		Method: entry.Method, URL: entry.URL, Status: entry.Status, Header: http.Header{},
		Note: entry.Note, Call: entry.Mark.Call, Negative: entry.Mark.Negative,
	}
	for name, values := range entry.Header {
		if len(values) > 0 { // net/http sends no others
			stored.Header[name] = values
		}
	}
	if utf8.Valid(entry.Data) {
		stored.Text = string(entry.Data)
	} else {
		stored.Base64 = entry.Data
	}
	return w.writeLine(stored)
}

func (w *Writer) writeLine(value any) error {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if len(text) >= maxLineBytes {
		return fmt.Errorf("an entry takes over %d MiB, which no reader would accept", maxLineBytes>>20)
	}
	if err == nil {
		_, err = w.out.Write(append(text, '\n'))
	}
	return err
}

// ErrCutOff is returned by Read, together with every whole entry, for a file in which a
// recorder stopped in the middle of a line.
var ErrCutOff = errors.New("the last line is cut off")

// Read reads a whole transcript. Its errors name the line. Each recorder that has added to
// the file has written a heading of its own.
func Read(in io.Reader) (entries []Entry, err error) {
	lines := bufio.NewScanner(textfile.NewReader(in))
	lines.Buffer(nil, maxLineBytes)
	lines.Split(scanLinesOnce())
	number, headed := 0, false
	var cutOff, broken error // a broken line is only cut off if a heading or nothing follows it
	for lines.Scan() {
		number++
		text := bytes.TrimSpace(lines.Bytes())
		switch {
		case len(text) == 0:
			continue
		case !headed || bytes.HasPrefix(text, []byte(`{"format":"`+formatName+`"`)) && jsontext.Value(text).IsValid():
			err, headed, broken = checkHeading(text), true, nil
		case broken != nil:
			return nil, broken
		default:
			var entry Entry
			if entry, err = readEntry(text); err == nil {
				entries = append(entries, entry)
			}
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			cutOff, broken = fmt.Errorf("line %d: %w", number, ErrCutOff), fmt.Errorf("line %d: %w", number, err)
		} else if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d: longer than %d MiB", number+1, maxLineBytes>>20)
	case err != nil:
		return nil, err
	case !headed:
		return nil, errors.New("the file is empty")
	}
	return entries, cutOff
}

// scanLinesOnce is bufio.ScanLines, which would search a long line from its start again after every read.
func scanLinesOnce() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

func checkHeading(text []byte) error {
	var h heading
	if json.Unmarshal(text, &h) != nil || h.Format != formatName || h.Version < 1 {
		return errors.New("this is not a recording of mcp-conform")
	}
	if h.Version > FormatVersion {
		return fmt.Errorf("the recording has format version %d, and this release reads up to %d: upgrade mcp-conform", h.Version, FormatVersion)
	}
	return nil
}

func readEntry(text []byte) (Entry, error) {
	var stored line
	if err := json.Unmarshal(text, &stored); err != nil {
		return Entry{}, err
	}
	if !slices.Contains([]Kind{Started, Sent, Request, Response, Received, Ended, GaveUp}, stored.Kind) {
		return Entry{}, fmt.Errorf("unknown kind %q", stored.Kind)
	}
	return Entry{
		At: time.Duration(math.Round(stored.Milliseconds*1000)) * time.Microsecond, Conn: stored.Conn, Stream: stored.Stream, Kind: stored.Kind,
		Method: stored.Method, URL: stored.URL, Status: stored.Status, Header: stored.Header,
		Data: append(stored.Base64, stored.Text...), Note: stored.Note, Mark: Mark{Call: stored.Call, Negative: stored.Negative},
	}, nil
}
