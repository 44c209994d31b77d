package specdoc_test

import (
	"flag"
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/specdoc"
	"github.com/mcpconform/mcp-conform/features"
)

var update = flag.Bool("update", false, "write docs/rules.md")

func TestSpecDoc(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "specdoc")
}

var _ = It("keeps docs/rules.md in step with the features", func() {
	const path = "../../../../docs/rules.md"
	index := specdoc.Index(features.Server())
	if *update {
		Expect(os.WriteFile(path, index, 0o666)).To(Succeed())
	}
	stored, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	Expect(string(stored)).To(Equal(string(index)), "run: go test ./cmd/mcp-conform/internal/specdoc -update")
})
