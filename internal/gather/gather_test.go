package gather_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/gather"
)

func TestGather(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "gather")
}

var _ = It("gives back each message whole, and leaves the earlier ones alone", func() {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	var (
		buffer    gather.Buffer
		want, got [][]byte
	)
	for _, size := range []int{0, 1, 32<<10 - 1, 32 << 10, 32<<10 + 1, 64 << 10, 200_000, 5} {
		message := make([]byte, size)
		_, _ = source.Read(message)
		rest := message
		for len(rest) > 3 {
			n := min(len(rest), random.IntN(50_000))
			buffer.Add(rest[:n])
			rest = rest[n:]
			Expect(buffer.Len()).To(Equal(size - len(rest)))
		}
		read, err := gather.ReadAll(iotest.HalfReader(iotest.DataErrReader(bytes.NewReader(message))))
		Expect(err).NotTo(HaveOccurred())
		want, got = append(want, message, message), append(got, buffer.Finish(rest), read)
	}
	for i := range want {
		Expect(bytes.Equal(got[i], want[i])).To(BeTrue(), "message %d", i)
	}
})

var _ = It("passes on a reader's error", func() {
	broken := errors.New("broken")
	Expect(gather.ReadAll(io.MultiReader(strings.NewReader("half"), iotest.ErrReader(broken)))).Error().To(MatchError(broken))
})
