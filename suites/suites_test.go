package suites_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"

	"github.com/mcpconform/mcp-conform/reports"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

func TestMain(m *testing.M) { Main(m) }

func TestSuites(t *testing.T) { RunSuite(t, "suites") }

func resultOf(target reports.Target, rule string) reports.Result {
	GinkgoHelper()
	for _, result := range target.Results {
		if result.Rule == rule {
			return result
		}
	}
	Fail("no result for " + rule)
	return reports.Result{}
}
