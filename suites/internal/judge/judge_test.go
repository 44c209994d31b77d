package judge_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func TestJudge(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "judge")
}

func newCase() *judge.Case { return judge.NewRun(new(conns.Pool), nil).NewCase(context.Background()) }

var _ = Describe("A tally", func() {
	It("skips with nothing seen, and passes with something", func() {
		var t judge.Tally
		Expect(newCase().Conclude(t, "nothing")).To(Equal(scenario.SkippedError("nothing")))
		t.See()
		Expect(newCase().Conclude(t, "nothing")).To(Succeed())
	})

	It("makes one finding of a flaw that shows again, whatever the order", func() {
		conclude := func(gots ...string) error {
			var t judge.Tally
			for _, got := range gots {
				t.Add(nil, flaw.Missing.In(got[:1]), "x", got)
			}
			return newCase().Conclude(t, "")
		}
		Expect(conclude("b2", "a1", "b1")).To(And(Equal(conclude("b1", "b2", "a1")), HaveExactElements(HaveField("Got", "a1"), HaveField("Got", "b1"))))
	})
})

var _ = Describe("What a test case has judged", func() {
	It("leaves out a subject whose request had no reply", func() {
		c := newCase()
		a, b := conns.Request{Subject: "a"}, conns.Request{Subject: "b"}
		Expect(c.KeepRound(exercise.Round{Requests: []conns.Request{a, b, b}, Replies: []conns.Reply{{Sent: a}, {Sent: b}}}, nil)).To(Succeed())
		c.JudgeSubject("a")
		c.JudgeSubject("b")
		judged, exhaustive := c.Judged(true)
		Expect(judged).To(ConsistOf(flaw.Place{Subject: "a"}))
		Expect(exhaustive).To(BeFalse())
		_, remark := c.Finish()
		Expect(remark).To(HavePrefix("1 of 3 were too slow"))
	})

	It("makes that a finding in a user's scenario", func() {
		c := newCase()
		c.Custom = true
		Expect(c.KeepRound(exercise.Round{Requests: []conns.Request{{Subject: "a"}}}, nil)).To(HaveExactElements(HaveField("Code", "no-reply")))
	})

	It("is all there is only if its steps finished", func() {
		_, finished := newCase().Judged(true)
		_, stopped := newCase().Judged(false)
		Expect([]bool{finished, stopped}).To(HaveExactElements(true, false))
	})
})

var _ = It("keeps a topic's state for the run, or for one test case", func() {
	type count struct{ n int }
	first := newCase()
	second := first.NewCase(context.Background())
	judge.PerRun[count](first).n++
	judge.PerCase[count](first).n += 2
	Expect([]int{judge.PerRun[count](second).n, judge.PerCase[count](first).n, judge.PerCase[count](second).n}).To(HaveExactElements(1, 2, 0))
})
