package notes_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/conformginkgo"
	"github.com/mcpconform/mcp-conform/suites/conformtest"
)

func newHandler() http.Handler {
	if os.Getenv("FAULTS") == "not-found" {
		return http.NotFoundHandler()
	}
	server, err := fakeserver.New(fakeserver.Options{Faults: strings.Fields(os.Getenv("FAULTS")), Revisions: []protocol.Revision{protocol.Rev20251125}})
	if err != nil {
		panic(err)
	}
	return server
}

func TestGinkgo(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "notes")
}

// The rest is set up by the environment, and is the same for both adapters.
var options = conformtest.Options{
	FailOn: features.Level(os.Getenv("FAIL_ON")), Baseline: os.Getenv("BASELINE"), UpdateBaseline: os.Getenv("UPDATE") != "",
	Options: suites.Options{Rules: strings.Fields(os.Getenv("RULES")), FeatureDirs: strings.Fields(os.Getenv("FEATURES"))},
}

func TestGate(t *testing.T) { conformtest.Run(t, suites.Target{Handler: newHandler()}, options) }

var _ = conformginkgo.DescribeServer("the gate", func() suites.Target {
	println("the target is made")
	return suites.Target{Handler: newHandler()}
}, conformginkgo.Options(options))
