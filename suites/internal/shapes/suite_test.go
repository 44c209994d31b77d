package shapes_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
)

func TestShapes(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "shapes")
}

type object = map[string]any

const (
	oldest = protocol.Rev20241105
	march  = protocol.Rev20250326
	june   = protocol.Rev20250618
	legacy = protocol.Rev20251125
	modern = protocol.Rev20260728
)

func parse(text string) object {
	GinkgoHelper()
	var value object
	Expect(protocol.Unmarshal([]byte(text), &value)).To(Succeed())
	return value
}
