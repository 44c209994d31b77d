package sse_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	oracle "github.com/tmaxmax/go-sse"
	"pgregory.net/rapid"

	"github.com/mcpconform/mcp-conform/transport/sse"
)

func readAll(source io.Reader, maxBytes int) (events []sse.Event, err error) {
	for reader := sse.NewReader(source, maxBytes); ; {
		event, err := reader.Next()
		if err != nil {
			return events, err
		}
		events = append(events, event)
	}
}

func splitAt(stream string, at int) io.Reader {
	return io.MultiReader(strings.NewReader(stream[:at]), strings.NewReader(stream[at:]))
}

func data(text string) sse.Event { return sse.Event{Data: []byte(text)} }

var _ = Describe("Reader", func() {
	DescribeTable("reads the same events wherever the stream is split",
		func(stream string, want ...sse.Event) {
			sources := []io.Reader{iotest.OneByteReader(strings.NewReader(stream)), iotest.DataErrReader(strings.NewReader(stream))}
			for at := range len(stream) + 1 {
				sources = append(sources, splitAt(stream, at))
			}
			for i, source := range sources {
				events, err := readAll(source, 1<<10)
				Expect(err).To(MatchError(io.EOF))
				Expect(events).To(Equal(want), "source %d", i)
			}
		},
		Entry("LF", "data: a\n\ndata: b\n\n", data("a"), data("b")),
		Entry("CR", "data: a\r\rdata: b\r\r", data("a"), data("b")),
		Entry("CRLF", "data: a\r\ndata: b\r\n\r\ndata: c\r\n\r\n", data("a\nb"), data("c")),
		Entry("mixed endings", "data: a\n\rdata: b\r\n\n\n\n", data("a"), data("b")),
		Entry("one space dropped", "data:a\ndata:  b: c\n\n", data("a\n b: c")),
		Entry("a field without a colon", "data\n\ndata\ndata\n\n", data(""), data("\n")),
		Entry("U+2028", "data: a\u2028b\n\n", data("a\u2028b")),
		Entry("a leading byte-order mark only", "\ufeffdata: a\n\n\ufeffdata: b\n\n", data("a"), sse.Event{Ignored: []string{"\ufeffdata: b"}}),
		Entry("a priming event", "id: 7\nretry: 500\ndata:\n\n",
			sse.Event{ID: "7", HasID: true, Retry: 500 * time.Millisecond, HasRetry: true, Data: []byte{}}),
		Entry("an empty id", "id\n\n", sse.Event{HasID: true}),
		Entry("invalid fields", "id: a\x00\nretry: +1\nData: x\n\n", sse.Event{Ignored: []string{"id: a\x00", "retry: +1", "Data: x"}}),
		Entry("comments and the last type", ": hi\nevent: a\nevent: b\n\n", sse.Event{Type: "b", Comments: []string{"hi"}}),
		Entry("no closing blank line", "data: a\r\n", sse.Event{Data: []byte("a"), CutOff: true}),
		Entry("half a line", "data: a\n\ndata: b", data("a"), sse.Event{Data: []byte("b"), CutOff: true}),
	)

	It("has no line limit below its bound", func() {
		long := strings.Repeat("x", 1<<20)
		events, _ := readAll(strings.NewReader("data: "+long+"\n\n"), 2<<20)
		Expect(events).To(HaveLen(1))
		Expect(string(events[0].Data) == long).To(BeTrue())
	})

	It("refuses an event over its bound, after the events before it", func() {
		for _, ending := range []string{"", "\n\n"} {
			events, err := readAll(strings.NewReader("data: a\n\ndata: "+strings.Repeat("x", 100)+ending), 50)
			Expect(events).To(Equal([]sse.Event{data("a")}))
			Expect(err).To(MatchError(sse.ErrTooLarge))
		}
	})

	It("reads what Write writes, and lets no value start a field", func() {
		event := sse.Event{Type: "t", ID: "1", HasID: true, HasRetry: true, Comments: []string{"c"}, Data: []byte(" a\n\nid: 2")}
		var stream bytes.Buffer
		Expect(sse.Write(&stream, event)).To(Succeed())
		events, _ := readAll(&stream, 1<<10)
		Expect(events).To(Equal([]sse.Event{event}))
	})

	It("agrees with tmaxmax/go-sse on generated streams", func() {
		line := rapid.StringMatching(`((data|event|id|retry|dat|)(:|: |:  )[a1 :é]{0,3}|data|id|||)(\n|\r|\r\n)`)
		streams := rapid.SliceOfN(line, 0, 20)
		for seed := range 1000 {
			stream := strings.Join(streams.Example(seed), "") + "\n\n"
			Expect(ours(splitAt(stream, seed%len(stream)))).To(Equal(theirs(stream)), "stream %q", stream)
		}
	})
})

// ours and theirs list the events that have data: the oracle cannot tell empty data from none.
func ours(source io.Reader) (dispatched []oracle.Event) {
	events, _ := readAll(source, 1<<20)
	lastID := ""
	for _, event := range events {
		if event.HasID {
			lastID = event.ID
		}
		if len(event.Data) > 0 {
			dispatched = append(dispatched, oracle.Event{LastEventID: lastID, Type: event.Type, Data: string(event.Data)})
		}
	}
	return dispatched
}

func theirs(stream string) (dispatched []oracle.Event) {
	for event, err := range oracle.Read(strings.NewReader(stream), &oracle.ReadConfig{MaxEventSize: 1 << 20}) {
		if err != nil {
			panic(err) // the streams are small and end with a blank line
		}
		if event.Data != "" {
			dispatched = append(dispatched, event)
		}
	}
	return dispatched
}

func FuzzReader(f *testing.F) {
	f.Add("id: 1\r\ndata: a\rdata\n\n: c\nevent: e\ndata: b", uint(6))
	f.Fuzz(func(t *testing.T, stream string, at uint) {
		stream = ":\n" + stream + "\n\n"
		got, want := ours(splitAt(stream, int(at%uint(len(stream))))), theirs(stream)
		if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
			t.Fatalf("%q: got %q, want %q", stream, got, want)
		}
	})
}

func ExampleReader() {
	reader := sse.NewReader(strings.NewReader("id: 1\ndata: hello\n\ndata: unfini"), 1<<20)
	for event, err := reader.Next(); err == nil; event, err = reader.Next() {
		fmt.Printf("%s, cut off: %t\n", event.Data, event.CutOff)
	}
	// Output:
	// hello, cut off: false
	// unfini, cut off: true
}
