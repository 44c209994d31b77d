package scenario_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func mistakesIn(lines ...string) []scenario.Mistake {
	_, mistakes := registry.Plan(stepsOf(lines...))
	return mistakes
}

func mistake(line int, message string) OmegaMatcher {
	return And(HaveField("Line", line), HaveField("Err", MatchError(ContainSubstring(message))))
}

var _ = Describe("several definitions that match", func() {
	named := func(phrase, name string) definition {
		return definition{Phrase: phrase, Bind: scenario.Do(write(name))}
	}
	declines := func(err error) definition {
		return definition{Phrase: "it draws a {shape}", Bind: func(*scenario.Written) (func(*notes) error, error) { return nil, err }}
	}
	winner := func(definitions ...definition) []string {
		_, written := play(scenario.NewRegistry(definitions...), stepsOf("When it draws a line"))
		return written
	}

	It("yield to the one with the most literal text", func() {
		Expect(winner(named("it draws {text}", "loose"), named("it draws a {shape}", "close"))).To(ConsistOf("close"))
	})

	It("yield to the first of equals", func() {
		Expect(winner(named("it draws a {shape}", "first"), named("it draws a {text}", "second"))).To(ConsistOf("first"))
	})

	It("pass over one whose Bind does not know the rest", func() {
		Expect(winner(declines(scenario.ErrUndefined), named("it draws {text}", "loose"))).To(ConsistOf("loose"))
	})

	It("do not pass over one whose Bind finds a mistake", func() {
		_, mistakes := scenario.NewRegistry(declines(errInk), named("it draws {text}", "loose")).Plan(stepsOf("When it draws a line"))
		Expect(mistakes).To(ConsistOf(mistake(1, "out of ink")))
	})

	It("each run their own step in one scenario", func() {
		r := scenario.NewRegistry(named("it draws {text}", "loose"), named("it draws a {shape}", "close"))
		outcome, written := play(r, stepsOf("When it draws a line", "When it draws lots", "When it draws a line"))
		Expect(outcome.Err).To(Succeed())
		Expect(written).To(Equal([]string{"close", "loose", "close"}))
	})

	It("give the hint of a Bind when none fits", func() {
		r := scenario.NewRegistry(declines(scenario.UndefinedError{Rest: "trangel", Nearest: "triangle"}))
		_, mistakes := r.Plan(stepsOf("When it draws a trangel"))
		Expect(mistakes).To(ConsistOf(mistake(1, `at "trangel", the nearest is: triangle`)))
	})
})

var _ = DescribeTable("an undefined step comes with the nearest phrase",
	func(text, nearest string) {
		Expect(mistakesIn("When " + text)).To(ConsistOf(And(HaveField("Err", MatchError(scenario.ErrUndefined)), mistake(1, "the nearest is: "+nearest))))
		Expect(registry.Defines(text)).To(BeFalse())
	},
	Entry("for a typo", `it wirtes "a long text that says nothing of the phrase"`, "it writes {string}"),
	Entry("for a word where a number belongs", "it counts to ten", "it counts to {int}"),
	Entry("for words where JSON belongs", "it stores all", "it stores"),
	Entry("for words behind the JSON", `it stores {"a": 1} too`, "it stores {json}"),
)

var _ = DescribeTable("a wrong argument is a mistake of a defined step",
	func(text, message string) {
		Expect(mistakesIn("When " + text)).To(ConsistOf(mistake(1, message)))
		Expect(registry.Defines(text)).To(BeTrue())
	},
	EntryDescription("%[1]s"),
	Entry(nil, `it stores {"a":}`, "JSON is wrong after 5 bytes"),
	Entry(nil, `it stores {'a': 1}`, "JSON is wrong"),
	Entry(nil, `it stores {"a": ${id}}`, "no earlier step saves the name in ${id}"),
	Entry(nil, "it counts to 99999999999999999999", "too large"),
	Entry(nil, `it saves "my id" as 1`, "cannot be a name"),
)

var _ = DescribeTable("NearestStart",
	func(text, want string) {
		Expect(scenario.NearestStart(text, []string{"is", "is absent", "has {int} items"})).To(Equal(want))
	},
	Entry("prefers the longer phrase", "is absent from the list", "is absent"),
	Entry("allows a typo", "has 3 itmes in it", "has {int} items"),
	Entry("offers nothing far-fetched", "weighs a ton", ""),
)

var _ = Describe("a block", func() {
	table := [][]string{{"a"}}

	It("is the last argument of a phrase that ends in a colon", func() {
		_, written := play(registry, []features.Step{{Keyword: "When", Text: "it stores:", DocString: "[1,\n2]"}})
		Expect(written).To(ConsistOf("[1,\n2]"))
	})

	DescribeTable("is refused",
		func(step features.Step, want any) {
			_, mistakes := registry.Plan([]features.Step{step})
			Expect(mistakes).To(ConsistOf(HaveField("Err", MatchError(want))))
		},
		Entry("where it is missing", features.Step{Text: "it stores:"}, scenario.ErrBlock),
		Entry("as a doc string under another step", features.Step{Text: "it skips", DocString: "1"}, scenario.ErrBlock),
		Entry("as a table under another step", features.Step{Text: "it skips", Table: table}, scenario.ErrBlock),
		Entry("as a table in the place of a doc string", features.Step{Text: "it stores:", Table: table}, ContainSubstring("no table")),
	)

	It("is left to the Bind of a step with AnyBlock", func() {
		r := scenario.NewRegistry(definition{Phrase: "it takes {json}", AnyBlock: true, Bind: writeJSON})
		_, written := play(r, []features.Step{{Keyword: "When", Text: "it takes 1"}, {Keyword: "When", Text: "it takes 1", DocString: "2"}})
		Expect(written).To(Equal([]string{"1", "2"}))
	})
})

var _ = Describe("Plan", func() {
	It("refuses a step whose need only a later step meets, with its line", func() {
		Expect(mistakesIn("Given it works alone", "When it signs", "When it takes a pen")).To(ConsistOf(mistake(2, `"it signs" needs a pen`)))
	})

	It("takes a fact from an earlier step, or from the start", func() {
		Expect(mistakesIn("Given it takes a pen", "When it signs")).To(BeEmpty())
		_, mistakes := registry.Plan(stepsOf("When it signs"), hasPen)
		Expect(mistakes).To(BeEmpty())
	})

	It("names every unreadable step, but no need that one of them might have met", func() {
		Expect(mistakesIn("Given it takes a pan", "When it signs", "When it stores [")).To(ConsistOf(mistake(1, "undefined"), mistake(3, "JSON")))
	})

	It("takes the latest phase of its steps, and lists their phrases", func() {
		plan, _ := registry.Plan(stepsOf("Given it works alone", `When it writes "a"`))
		Expect(plan.Phase).To(Equal(scenario.Isolated))
		Expect(plan.Phrases).To(Equal([]string{"it works alone", "it writes {string}"}))
	})

	It("keeps passive steps apart from all others", func() {
		Expect(mistakesIn("Then it reads the traffic", "Then it reads the traffic")).To(BeEmpty())
		Expect(mistakesIn("When it works alone", "Then it reads the traffic")).To(ConsistOf(mistake(2, "no other kind of step")))
		Expect(mistakesIn("Then it reads the traffic", "When it takes a pen")).To(ConsistOf(mistake(2, "no other kind of step")))
	})
})
