package transcript_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/transport/transcript"
)

var _ = Describe("a transcript file", func() {
	entries := []transcript.Entry{
		{
			Kind: transcript.Request, At: 1234 * time.Microsecond, Conn: 1, Stream: 2, Method: "POST", URL: "http://127.0.0.1/mcp",
			Header: http.Header{"Accept": {"a", "b"}}, Data: []byte(`{"a":"é"}`), Mark: transcript.Mark{Call: 3, Negative: true},
		},
		{Kind: transcript.Response, Conn: 1, Stream: 2, Status: 200},
		{Kind: transcript.Received, Conn: 1, Stream: 2, Data: []byte("caf\xe9\r\n")},
		{Kind: transcript.Ended, Conn: 1, Stream: 2, Note: transcript.EndedByServer},
	}
	plain := func() string {
		var file strings.Builder
		writer, err := transcript.NewWriter(&file)
		Expect(err).NotTo(HaveOccurred())
		for _, entry := range entries {
			Expect(writer.Write(entry)).To(Succeed())
		}
		return file.String()
	}

	It("gives back every field, and bytes that are not UTF-8", func() {
		Expect(transcript.Read(strings.NewReader(plain()))).To(Equal(entries))
	})

	It("reads the same with CRLF and a byte-order mark", func() {
		Expect(transcript.Read(strings.NewReader("\ufeff" + strings.ReplaceAll(plain(), "\n", "\r\n")))).To(Equal(entries))
	})

	It("keeps the whole lines of a file that is cut off anywhere in its last", func() {
		file := plain()
		for cut := strings.LastIndex(file, `{"ms"`) + 1; cut < len(file)-1; cut++ {
			read, err := transcript.Read(strings.NewReader(file[:cut]))
			Expect(err).To(MatchError(transcript.ErrCutOff))
			Expect(read).To(Equal(entries[:3]))
		}
	})

	const heading = `{"format":"mcp-conform-transcript","formatVersion":1}` + "\n"
	It("goes on at the heading of the next recorder, even after a line that is cut off", func() {
		Expect(transcript.Read(strings.NewReader(plain() + plain()))).To(Equal(slices.Concat(entries, entries)))
		read, err := transcript.Read(strings.NewReader(plain() + `{"ms":1,"co` + "\n" + plain()))
		Expect(err).To(And(MatchError(transcript.ErrCutOff), MatchError(HavePrefix("line 6: "))))
		Expect(read).To(Equal(slices.Concat(entries, entries)))
	})

	// Searching the line anew after each of these reads would take hours.
	It("refuses a line that never ends, and reads a long one that comes in small pieces", func() {
		_, err := transcript.Read(io.MultiReader(strings.NewReader(heading), endless{}))
		Expect(err).To(MatchError("line 2: longer than 96 MiB"))
		const length = 16 << 20
		read, err := transcript.Read(io.MultiReader(strings.NewReader(heading+`{"kind":"sent","text":"`), io.LimitReader(endless{}, length), strings.NewReader(`"}`)))
		Expect(err).NotTo(HaveOccurred())
		Expect(len(read[0].Data)).To(Equal(length))
	})

	It("opens a stored file of version 1", func() {
		stored, err := os.ReadFile("testdata/version-1.jsonl")
		Expect(err).NotTo(HaveOccurred())
		Expect(transcript.Read(bytes.NewReader(stored))).To(Equal(append(slices.Clone(entries),
			transcript.Entry{Kind: transcript.Started, At: time.Millisecond, Conn: 400},
			transcript.Entry{Kind: transcript.Sent, At: 2 * time.Millisecond, Conn: 400, Data: []byte("{}\n"), Mark: transcript.Mark{Call: 1}},
			transcript.Entry{Kind: transcript.GaveUp, At: 3 * time.Millisecond, Conn: 400, Note: "no reply", Mark: transcript.Mark{Call: 1}},
		)))
	})

	DescribeTable("names what is wrong", func(file, message string) {
		_, err := transcript.Read(strings.NewReader(file))
		Expect(err).To(MatchError(ContainSubstring(message)))
	},
		Entry("empty", "", "empty"),
		Entry("another kind of file", `{"jsonrpc":"2.0"}`, "line 1: this is not a recording"),
		Entry("a newer version", strings.Replace(heading, ":1", ":2", 1), "upgrade"),
		Entry("a broken line in the middle", heading+`{"kind":`+"\n"+`{"kind":"sent"}`, "line 2: "),
		Entry("an unknown kind", heading+`{"kind":"other"}`, `line 2: unknown kind "other"`),
	)
})

// endless gives a line without an end, a little at a time.
type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return copy(buffer, strings.Repeat("x", 256)), nil }

// FuzzRead checks that whatever opens can be saved, and opens again with the same bytes.
func FuzzRead(f *testing.F) {
	stored, err := os.ReadFile("testdata/version-1.jsonl")
	NewWithT(f).Expect(err).NotTo(HaveOccurred())
	f.Add(stored)
	f.Add(stored[:len(stored)-9])
	f.Fuzz(func(t *testing.T, file []byte) {
		g := NewWithT(t)
		entries, err := transcript.Read(bytes.NewReader(file))
		if err != nil && !errors.Is(err, transcript.ErrCutOff) {
			g.Expect(entries).To(BeEmpty())
			return
		}
		var saved bytes.Buffer
		writer, err := transcript.NewWriter(&saved)
		g.Expect(err).NotTo(HaveOccurred())
		for _, entry := range entries {
			g.Expect(writer.Write(entry)).To(Succeed())
		}
		again, err := transcript.Read(&saved)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(again).To(HaveLen(len(entries)))
		for i, entry := range entries {
			g.Expect(again[i].Kind).To(Equal(entry.Kind))
			g.Expect(string(again[i].Data)).To(Equal(string(entry.Data)))
		}
	})
}
