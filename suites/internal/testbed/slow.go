package testbed

import (
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
)

// Slow marks a spec that waits out a real timeout, builds a module, or makes many whole runs.
var Slow = ginkgo.Label("slow")

// RunSuite runs a package's specs. A plain go test has to stay quick, so the Slow ones run only with
// a focus, a label filter or the race detector.
func RunSuite(t *testing.T, name string) {
	t.Helper()
	config, _ := ginkgo.GinkgoConfiguration()
	if config.LabelFilter == "" && len(config.FocusStrings) == 0 && !RaceDetector {
		config.LabelFilter = "!slow"
	}
	gomega.RegisterFailHandler(ginkgo.Fail)
	ginkgo.RunSpecs(t, name, config)
}
