package features_test

import (
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
)

func TestFeatures(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "features")
}

func ruleNamed(id string) features.Rule {
	GinkgoHelper()
	var rule features.Rule
	Expect(features.Server()).To(ContainElement(HaveField("ID", id), &rule))
	return rule
}

var _ = Describe("the catalogue", func() {
	It("says of every rule what it is, why it matters, how to fix it and where it stands", func() {
		for _, rule := range slices.Concat(features.Server(), features.Client()) {
			Expect(rule.ID).To(MatchRegexp(`^[a-z][a-z0-9]*(-[a-z0-9]+)+$`), rule.Title)
			Expect([]string{string(rule.Level), rule.Why, rule.Fix}).NotTo(ContainElement(""), rule.ID)
			Expect(rule.Revisions).NotTo(BeEmpty(), rule.ID)
			Expect(rule.Cases).NotTo(BeEmpty(), rule.ID)
			for _, revision := range rule.Revisions {
				Expect(rule.SpecLocation(revision)).NotTo(BeEmpty(), "%s in %s", rule.ID, revision)
			}
		}
	})

	It("tells the client's rules from the server's by their ids", func() {
		Expect(features.Client()).To(HaveEach(HaveField("ID", HavePrefix("client-"))))
		for _, rule := range features.Server() {
			Expect(features.Client()).NotTo(ContainElement(HaveField("ID", rule.ID)))
		}
	})

	It("reads scope and text from the feature file", func() {
		rule := ruleNamed("session-ended-404")
		Expect(rule.Revisions).To(Equal([]protocol.Revision{protocol.Rev20250326, protocol.Rev20250618, protocol.Rev20251125}))
		Expect(rule.Transports).To(Equal([]features.Transport{features.HTTP}))
		Expect(rule.Fix).To(HavePrefix("answer 404"))
		Expect(rule.Gherkin).To(And(HavePrefix("Scenario: An ended session"), HaveSuffix("Then the HTTP status is 404 or 405")))
	})

	It("follows a section that moved", func() {
		rule := ruleNamed("stdout-only-messages")
		Expect(rule.SpecURL(protocol.Rev20251125)).To(HaveSuffix("/2025-11-25/basic/transports#stdio"))
		Expect(rule.SpecURL(protocol.Rev20260728)).To(HaveSuffix("/2026-07-28/basic/transports/stdio"))
	})

	It("makes a case of each example", func() {
		cases := ruleNamed("version-header-invalid-400").Cases
		Expect(cases).To(HaveLen(2))
		Expect(cases[1].Steps[0].Text).To(ContainSubstring("not-a-version"))
	})
})

var _ = It("gives no two rules the same id", func() {
	seen := map[string]bool{}
	for _, rule := range append(features.Server(), features.Client()...) {
		Expect(seen).NotTo(HaveKey(rule.ID))
		seen[rule.ID] = true
	}
})
