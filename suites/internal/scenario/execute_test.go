package scenario_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func missing(expected ...string) (findings scenario.BrokenError) {
	for _, text := range expected {
		findings = append(findings, scenario.Finding(flaw.Failed, text, "nothing"))
	}
	return findings
}

var _ = Describe("Execute", func() {
	It("runs the steps in order", func() {
		outcome, written := run(`Given it writes "a"`, "When it counts to -2", `Then it sees "b"`)
		Expect(outcome.Err).To(Succeed())
		Expect(written).To(Equal([]string{"a", "-2", "b"}))
		Expect(outcome.Passed()).To(Equal(3))
		Expect(outcome.Finished(3)).To(BeTrue())
	})

	It("never takes a skip for a pass", func() {
		outcome, written := run(`Given it writes "a"`, "Then it skips", `Then it sees "b"`)
		Expect(outcome.Err).To(Equal(scenario.SkippedError("no paper")))
		Expect(written).To(ConsistOf("a"))
		Expect(outcome.Passed()).To(Equal(1))
		Expect(outcome.Finished(2)).To(BeFalse())
	})

	It("does not pass a scenario without steps", func() {
		outcome, _ := run()
		Expect(outcome.Err).To(MatchError(ContainSubstring("did not run")))
	})

	It("turns a panic into an error that is neither a finding nor a skip", func() {
		outcome, written := run("When it panics", `Then it sees "a"`)
		Expect(outcome.Err).To(MatchError(ContainSubstring("a blot")))
		Expect(scenario.Decided(outcome.Err) || scenario.IsSkip(outcome.Err)).To(BeFalse())
		Expect(written).To(BeEmpty())
	})

	It("goes by the error that review returns", func(ctx SpecContext) {
		plan, _ := registry.Plan(stepsOf("When it runs dry", `Then it sees "a"`))
		outcome := plan.Execute(ctx, new(notes), func(step int, err error) error {
			Expect(err != nil).To(Equal(step == 0))
			return []error{nil, errInk}[step]
		})
		Expect(outcome.Steps).To(Equal([]error{nil, errInk}))
	})
})

var _ = Describe("after a Then that finds the rule broken", func() {
	It("the checks right behind it run, and add their findings", func() {
		outcome, written := run(`Then it misses "a"`, `Then it sees "b"`, `Then it misses "c"`)
		Expect(outcome.Err).To(Equal(missing("a", "c")))
		Expect(written).To(ConsistOf("b"))
		Expect(outcome.Passed()).To(BeZero())
		Expect(outcome.Finished(3)).To(BeTrue())
	})

	It("the same finding counts once", func() {
		outcome, _ := run(`Then it misses "a"`, `Then it misses "a"`)
		Expect(outcome.Err).To(Equal(missing("a")))
	})

	DescribeTable("the finding stands, and the scenario is unfinished",
		func(next string) {
			outcome, _ := run(`Then it misses "a"`, next)
			Expect(outcome.Err).To(Equal(missing("a")))
			Expect(outcome.Finished(2)).To(BeFalse())
		},
		Entry("if a check has an error", "Then it runs dry"),
		Entry("if a check panics", "Then it panics"),
	)
})

var _ = DescribeTable("nothing more runs",
	func(failing, next string) {
		outcome, written := run(failing, next, `Then it sees "c"`)
		Expect(outcome.Steps).To(ConsistOf(HaveOccurred()))
		Expect(written).To(BeEmpty())
	},
	Entry("from an action on", `Then it misses "a"`, `Then it writes "b"`),
	Entry("from a When on", `Then it misses "a"`, `When it sees "b"`),
	Entry("after a failed When", `When it misses "a"`, `Then it sees "b"`),
	Entry("after an error that is no finding", "Then it runs dry", `Then it sees "b"`),
	Entry("after a value could not be saved", `Then it cannot save "id"`, `Then it sees "${id}"`),
)

var _ = Describe("a saved value", func() {
	const save = `When it saves "note" as {"id": 9007199254740993, "title": "a \"b\""}`

	DescribeTable("stands for its name in later steps",
		func(text, want string) {
			outcome, written := run(save, "When "+text)
			Expect(outcome.Err).To(Succeed())
			Expect(written).To(ConsistOf(want))
		},
		EntryDescription("%[1]s"),
		Entry(nil, `it writes "notes://${note.id}"`, "notes://9007199254740993"),
		Entry(nil, `it stores [${note.id}, "${note.id}"]`, "[9007199254740993, 9007199254740993]"),
		Entry(nil, `it stores "re: ${note.title}"`, `"re: a \"b\""`),
		Entry(nil, `it writes "${other}"`, "${other}"),
	)

	It("gives an error for a part that it turns out not to have", func() {
		outcome, written := run(save, `When it writes "${note.due}"`)
		Expect(outcome.Err).To(MatchError(ContainSubstring("no such part")))
		Expect(written).To(BeEmpty())
	})

	It("does not reach the next run of the plan", func(ctx SpecContext) {
		plan, _ := registry.Plan(stepsOf(`When it writes "${note.id}"`, save))
		var state notes
		plan.Execute(ctx, &state, nil)
		plan.Execute(ctx, &state, nil)
		Expect(state.lines).To(Equal([]string{"${note.id}", "${note.id}"}))
	})
})

var _ = Describe("ProbeOf", func() {
	ofLast := func(lines ...string) string { return scenario.ProbeOf(stepsOf(lines...), len(lines)-1) }

	It("is left alone by other steps", func() {
		Expect(ofLast("Given z", "When a", "Then y", "Then b")).To(Equal(ofLast("When a", "Then b")))
	})

	It("tells apart the same check of another action, and a repeat", func() {
		Expect(ofLast("When a", "Then b")).NotTo(BeElementOf(ofLast("When c", "Then b"), ofLast("When a", "Then b", "Then b")))
	})
})
