package checks_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/suites/internal/checks"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func TestChecks(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "checks")
}

// plansOf returns the plan of each of a rule's cases, or the mistakes in them.
func plansOf(rule features.Rule, registry *scenario.Registry[*judge.Case]) (plans []*scenario.Plan[*judge.Case], mistakes []string) {
	for _, c := range rule.Cases {
		var facts []scenario.Fact
		if !slices.Contains(c.Transports, features.Stdio) {
			facts = append(facts, judge.OnHTTP)
		} else if len(c.Transports) == 1 {
			facts = append(facts, judge.OnStdio)
		}
		plan, wrong := registry.Plan(c.Steps, facts...)
		for _, mistake := range wrong {
			mistakes = append(mistakes, fmt.Sprintf("%s:%d: %v", rule.File, mistake.Line, mistake.Err))
		}
		if plan != nil {
			plans = append(plans, plan)
		}
	}
	return plans, mistakes
}

// rulesByPhrase returns the ids of the rules that use each step or term.
func rulesByPhrase() map[string][]string {
	users := map[string][]string{}
	for _, rule := range features.Server() {
		plans, _ := plansOf(rule, checks.Catalogue())
		for _, plan := range plans {
			for _, phrase := range plan.Phrases {
				if !slices.Contains(users[phrase], rule.ID) {
					users[phrase] = append(users[phrase], rule.ID)
				}
			}
		}
	}
	return users
}

var _ = Describe("The catalogue", func() {
	It("has only steps that are defined and have what they need, and is passive where it says so", func() {
		for _, rule := range features.Server() {
			plans, mistakes := plansOf(rule, checks.Catalogue())
			Expect(mistakes).To(BeEmpty())
			for _, plan := range plans {
				Expect(plan.Phase == scenario.Passive).To(Equal(rule.Passive), rule.ID)
			}
		}
	})

	It("uses each step that is not offered to users, and defines none twice", func() {
		users, seen := rulesByPhrase(), map[string]bool{}
		for _, step := range checks.Language().Steps() {
			if Expect(seen).NotTo(HaveKey(step.Phrase)); step.Help == "" {
				Expect(users).To(HaveKey(step.Phrase))
			}
			seen[step.Phrase] = true
		}
	})

	It("is for the most part in the vocabulary that users share", func() {
		rules, forUsers, shared := features.Server(), checks.ForUsers(nil), 0
		for _, rule := range rules {
			if _, mistakes := plansOf(rule, forUsers); mistakes == nil {
				shared++
			}
		}
		kinds := map[string]string{}
		for _, step := range checks.Language().Steps() {
			kinds[step.Phrase] = map[bool]string{true: "named steps", false: "offered steps"}[step.Help == ""]
		}
		used, usedOnce := map[string]int{}, map[string]int{}
		for phrase, ids := range rulesByPhrase() {
			kind := cmp.Or(kinds[phrase], "terms")
			if used[kind]++; len(ids) == 1 {
				usedOnce[kind]++
			}
		}
		AddReportEntry("counts", fmt.Sprintf("%d of %d rules are wholly shared. In use: %v. By one rule only: %v.", shared, len(rules), used, usedOnce))
		Expect(4 * shared).To(BeNumerically(">=", 3*len(rules)))
		Expect(usedOnce["named steps"]).To(BeNumerically("<", 80))
	})
})
