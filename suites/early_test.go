package suites_test

import (
	"context"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

// Ginkgo runs one spec at a time, and many runs mostly wait. Workers therefore make them ahead of their specs.

// judging is a run that needs nothing of Ginkgo.
type judging func() (*reports.Report, error)

// earlyRun is one that the workers make if the focus matches its title. Its spec has no label.
type earlyRun struct {
	title string
	judge judging
}

var earlyRuns []earlyRun

// early returns judge, made once. Call it while the specs are declared.
func early(title string, judge judging) judging {
	once := sync.OnceValues(judge)
	earlyRuns = append(earlyRuns, earlyRun{title, once})
	return once
}

// itJudges declares a spec about an early run.
func itJudges(title string, judge judging, check func(reports.Target)) {
	GinkgoHelper()
	made := early(title, judge)
	It(title, SpecPriority(-1), func() {
		report, err := made()
		Expect(err).NotTo(HaveOccurred())
		check(report.Targets[0])
	})
}

func judgeNow(target suites.Target, options suites.Options) (*reports.Report, error) {
	if options.Timeout == 0 {
		options.Timeout = RunTimeout
	}
	return suites.Run(context.Background(), target, options)
}

func ofFake(transport features.Transport, server fakeserver.Options, options suites.Options) judging {
	return func() (*reports.Report, error) {
		target, stop := Fake(transport, server)
		defer stop()
		return judgeNow(target, options)
	}
}

// ofFakeBehind is for a fake that is served through a middleware, at path.
func ofFakeBehind(wrap middleware, server fakeserver.Options, path string, options suites.Options) judging {
	return func() (*reports.Report, error) {
		fake, err := fakeserver.New(server)
		if err != nil {
			return nil, err
		}
		web := httptest.NewServer(wrap(fake))
		defer web.Close()
		defer fake.Close()
		return judgeNow(suites.Target{URL: web.URL + path}, options)
	}
}

var _ = BeforeSuite(func() {
	queue := make(chan judging, len(earlyRuns))
	config, _ := GinkgoConfiguration()
	focus := regexp.MustCompile(strings.Join(config.FocusStrings, "|"))
	for _, run := range earlyRuns {
		if focus.MatchString(run.title) && Label().MatchesLabelFilter(config.LabelFilter) {
			queue <- run.judge
		}
	}
	close(queue)
	workers := 6
	if RaceDetector {
		workers = 3
	}
	var working sync.WaitGroup
	for range workers {
		working.Go(func() {
			for judge := range queue {
				_, _ = judge() // its spec reads the outcome
			}
		})
	}
	DeferCleanup(working.Wait)
})
