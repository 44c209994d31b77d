package suites_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

var _ = Describe("a description in a user's feature", func() {
	// In these files " / " is a line break, CALL is a step, and GOOD is a scenario that is right.
	load := func(text string) error {
		_, err := suites.Rules(Own(strings.NewReplacer(
			" / ", "\n", "CALL", `the client calls the tool "a"`, "GOOD", "Scenario: Good\n  Then the server is still running",
		).Replace(text)))
		return err
	}

	DescribeTable("may not swallow what was meant to run", func(text, message string) {
		Expect(load(text)).To(MatchError(HavePrefix("my.feature:" + message)))
	},
		Entry(nil, "Feature: F / Scenario A / When CALL / GOOD", `2: "Scenario A" does not start with a Gherkin keyword and its colon, such as "Scenario:"`),
		Entry(nil, "Feature: F / scenario: A / When CALL / GOOD", "2: "),
		Entry(nil, "Feature: F / Some prose. /  / Senario: A / Fix: this. / When CALL / GOOD", "4: "),
		Entry(nil, "Feature: F / # note / Prose / # note / SCENARIO : A / when CALL / GOOD", "5: "),
		Entry(nil, "Feature: F / Scenario\uff1aA / * the call fails / GOOD", "2: "),
		Entry(nil, "Feature: F / \u00a0Scenario: A / When CALL / GOOD", "2: "),
		Entry(nil, "Feature: F / Scenario outline: A / When <a> / Examples: / | a | / | 1 | / GOOD", "2: "),
		Entry(nil, "Feature: F / Scenario A / When nobody defined this / Then nor this / GOOD", "2: "),
		Entry(nil, "Feature: F / Scenario A / When CALL", "2: "),
		Entry(nil, "Feature: F / Background / Given the user will decline / GOOD", `2: "Background" does not start with a Gherkin keyword and its colon, such as "Background:"`),
		Entry(nil, "Feature: F / Test: A / Then the call fails / GOOD", `3: the step is under no "Scenario:"`),
		Entry(nil, "Feature: F / Rule: R / Example A / When CALL / GOOD", "3: "),
		Entry(nil, "Feature: F / GOOD / Rule: R / Scenario A / When CALL", "5: "),
		Entry(nil, "Feature: F / Background: / Scenario A / When CALL / GOOD", "3: "),
		Entry(nil, "Feature: F / Scenario: A / scenario: B / When CALL", "3: "),
		Entry(nil, "Feature: F / Background: / given the user will decline / GOOD", `3: "given" is not a Gherkin keyword`),
		Entry(nil, "Feature: F / Scenario: A / when CALL", "3: "),
		Entry(nil, "Feature: F / Scenario: A / when nobody defined this / Then the call fails", `3: "when" is not a Gherkin keyword`),
		Entry(nil, "Feature: F / Scenario: A / When\u00a0the\u00a0call\u00a0fails / Then the call fails", `3: "When" is not a Gherkin keyword followed by a space`),
		Entry(nil, "Feature: F / Scenario: A / When: CALL / Then the call fails", "3: "),
		Entry(nil, "Feature: F / Scenario: A / WhenCALL / Then the call fails", "3: "),
		Entry(nil, "Feature: F / Scenario: A / When\tCALL / Then the call fails", "3: "),
		Entry(nil, "Feature: F / Scenario: A / Why: because. / CALL / Then the call fails", "4: the step has no keyword"),
		Entry(nil, "Feature: F / Scenario: A / Then <a> / Examples: / | a | / | the call fails | / Scenarios: B / When CALL", "8: "),
		Entry(nil, "Feature: F / Scenario: A / Then <a> / Examples: / | a | / | the call fails | / Examples: / a | / b |", "7: the examples have no rows"),
		Entry(nil, "# language: de / Funktion: F / Szenario A / Wenn CALL / Szenario: B / Wenn CALL", `3: "Szenario A" does not start with a Gherkin keyword and its colon, such as "Szenario:"`),
		Entry(nil, "# language: de / Funktion: F / Scenario: A / Then the call fails / Szenario: B / Wenn CALL", "3: "),
		Entry(nil, "# language: de / Funktion: F / Szenario: A / gegeben sei the user will decline / Wenn CALL", "4: "),
		Entry(nil, "# language: fr / Fonctionnalité: F / Scénario : A / Quand CALL / Scénario: B / Quand CALL", "3: "),
		Entry(nil, "# language: ja / 機能: F / シナリオ\uff1aA / もしCALL / シナリオ: B / もしCALL", "3: "),
		Entry(nil, "# language: zh-CN / 功能: F / 场景: A / 如果CALL / 那么the call fails", "4: "),
	)

	DescribeTable("may be prose", func(text string) {
		Expect(load(text)).To(Succeed())
	},
		Entry(nil, "Feature: F / As a user / I want a clear message / when the call fails / GOOD"),
		Entry(nil, "Feature: F / Scenario names follow the tickets. / When a note is saved, it is listed. / Then it can be read. / GOOD"),
		Entry(nil, "Feature: F / Background information / When the server starts it reads its / notes from disk / GOOD"),
		Entry(nil, "Feature: F / Scenarios in this file need a database / Given time, we will add more. / GOOD"),
		Entry(nil, "Feature: F / Examples of use: / * saving / * listing / - the call fails / | a | b | / GOOD"),
		Entry(nil, "Feature: F / Example usage is in the README / Rules of thumb apply / rule: be kind / GOOD"),
		Entry(nil, "Feature: F / Rule: R / When in doubt, refuse / And say why / GOOD"),
		Entry(nil, "Feature: F / Background: / Scenarios below share this user. / Given the user will decline / GOOD"),
		Entry(nil, "Feature: F / Scenario: A /   Scenario from the bug report /   example: an empty note /   When CALL"),
		Entry(nil, "Feature: F / Scenario: A / Why: the call fails / Fix: the call succeeds / Note: the call fails / When CALL"),
		Entry(nil, "Feature: F / Scenario: A / Why: with no text, / the call fails / When CALL"),
		Entry(nil, "Feature: F / Scenario: A / Then <a> / Examples: / When both are there / | a | / | CALL |"),
		Entry(nil, "# language: de / Funktion: F / Wenn nichts da ist, bleibt die Liste leer. / Szenario: B / Wenn CALL"),
	)
})
