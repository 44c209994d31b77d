package features_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
)

var _ = Describe("A rule's notes", func() {
	It("name its hosts, each with a source and a date", func() {
		rule := ruleNamed("tool-schema-array-items")
		Expect(rule.Hosts()).To(ConsistOf(features.VSCode, features.OpenAI))
		Expect(rule.Breaks).To(HaveEach(And(HaveField("Source", HavePrefix("https://")), HaveField("Date", HavePrefix("2026-")))))
	})

	It("give a fix for the one SDK that is asked for", func() {
		rule := ruleNamed("tool-input-validated")
		Expect(rule.FixIn(features.MCPGo)).To(Equal(rule.Fix + " In mcp-go, pass server.WithInputSchemaValidation() to NewMCPServer."))
		Expect(rule.FixIn(features.Python)).To(Equal(rule.Fix))
		Expect(ruleNamed("id-large-preserved").FixIn(features.GoSDK)).To(HaveSuffix("There is no option for this in the Go SDK."))
	})

	It("leave no mistyped line in the prose, and no SDK in the general fix", func() {
		for _, rule := range features.Server() {
			Expect(rule.Why+rule.Fix).NotTo(MatchRegexp(`Breaks |Fix in |No option in |In short:`), rule.ID)
			Expect(rule.Fix).NotTo(MatchRegexp(`(?i)\bSDK\b|mcp-go|fastmcp|@modelcontextprotocol`), rule.ID)
		}
	})
})
