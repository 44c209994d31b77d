package transcript_test

import (
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/transport/transcript"
)

var _ = Describe("a transcript file", func() {
	entries := []transcript.Entry{
		{
			Kind: transcript.Request, At: 1234 * time.Microsecond, Conn: 1, Stream: 2, Method: "POST", URL: "http://127.0.0.1/mcp",
			Header: http.Header{"Accept": {"a", "b"}}, Data: []byte(`{"a":"é"}`), Mark: transcript.Mark{Call: 3, Exotic: true},
		},
		{Kind: transcript.Response, Conn: 1, Stream: 2, Status: 200},
		{Kind: transcript.Received, Conn: 1, Stream: 2, Data: []byte("caf\xe9\r\n")},
		{Kind: transcript.Ended, Conn: 1, Stream: 2, Note: transcript.EndedByServer},
	}
	fileOf := func(redactor *transcript.Redactor, entries ...transcript.Entry) string {
		var file strings.Builder
		writer, err := transcript.NewWriter(&file, redactor)
		Expect(err).NotTo(HaveOccurred())
		for _, entry := range entries {
			Expect(writer.Write(entry)).To(Succeed())
		}
		return file.String()
	}
	plain := func() string { return fileOf(transcript.NewRedactor(nil, nil), entries...) }

	It("gives back every field, and bytes that are not UTF-8", func() {
		Expect(transcript.Read(strings.NewReader(plain()))).To(Equal(entries))
	})

	It("reads the same with CRLF and a byte-order mark", func() {
		Expect(transcript.Read(strings.NewReader("\ufeff" + strings.ReplaceAll(plain(), "\n", "\r\n")))).To(Equal(entries))
	})

	It("holds no secret", func() {
		file := fileOf(transcript.NewRedactor([]string{"s3cret-value"}, nil),
			transcript.Entry{Kind: transcript.Request, Header: http.Header{"Authorization": {"Bearer x"}}, Data: []byte("s3cret-value")})
		Expect(file).NotTo(Or(ContainSubstring("s3cret"), ContainSubstring("Bearer")))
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
