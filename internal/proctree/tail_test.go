package proctree_test

import (
	"fmt"
	"io"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/proctree"
)

// Trees are tested through transport.Process.
var _ = Describe("Tail", func() {
	It("keeps the last twenty lines", func() {
		var tail proctree.Tail
		for i := range 5000 {
			Expect(fmt.Fprintln(&tail, i)).Error().NotTo(HaveOccurred())
		}
		Expect(tail.String()).To(And(HavePrefix("4980\n"), HaveSuffix("\n4999")))
	})

	It("bounds one endless line, and cuts no character in half", func() {
		var tail proctree.Tail
		Expect(io.WriteString(&tail, strings.Repeat("€", 1<<20))).Error().NotTo(HaveOccurred())
		Expect(tail.String()).To(Equal(strings.Repeat("€", 8<<10/3)))
	})

	It("keeps draining when its copy fails", func() {
		var tail proctree.Tail
		reader, broken := io.Pipe()
		Expect(reader.Close()).To(Succeed())
		Expect(io.WriteString(tail.Also(broken), "text")).To(Equal(4))
		Expect(tail.String()).To(Equal("text"))
	})
})
