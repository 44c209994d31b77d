//go:build unix

package record_test

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/record"
	"github.com/mcpconform/mcp-conform/internal/secrets"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

var _ = Describe("a file", func() {
	var path string
	BeforeEach(func() { path = filepath.Join(GinkgoT().TempDir(), "session.jsonl") })
	launch := func() {
		defer GinkgoRecover()
		file, err := record.Append(path, secrets.NewSet(nil))
		Expect(err).NotTo(HaveOccurred())
		transcript.NewRecorder(file.Add).NewTap().Record(transcript.Entry{Kind: transcript.Started})
		Expect(file.Close()).To(Succeed())
	}

	It("is for its owner alone, even in the place of one that was not", func() {
		Expect(os.WriteFile(path, []byte("older"), 0o644)).To(Succeed())
		file, err := record.Create(path, secrets.NewSet(nil))
		Expect(err).NotTo(HaveOccurred())
		defer file.Close()
		Expect(os.Stat(path)).To(HaveField("Mode()", os.FileMode(0o600)))
		Expect(entriesIn(path)).To(BeEmpty())
	})

	It("gives each of the launches that add to it at once a number of its own", func() {
		var launches sync.WaitGroup
		for range 20 {
			launches.Go(launch)
		}
		launches.Wait()
		conns := map[int]bool{}
		for _, entry := range entriesIn(path) {
			conns[entry.Conn] = true
		}
		Expect(conns).To(HaveLen(20))
	})

	It("still opens after a launch that follows one killed in the middle of a line", func() {
		launch()
		stored, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(path, append(stored, `{"ms":1,"ki`...), 0o600)).To(Succeed())
		launch()
		stored, err = os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		entries, err := transcript.Read(bytes.NewReader(stored))
		Expect(err).To(MatchError(transcript.ErrCutOff))
		Expect(entries).To(HaveLen(2))
	})
})
