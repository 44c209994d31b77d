package features_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
)

// ruleIn is a rule in one of its revisions.
type ruleIn struct {
	id       string
	revision protocol.Revision
}

// borneByMap holds a rule in each revision that has a MUST which the map gives to it. An unmapped revision
// has that MUST if it has the same words, or any MUST in the same section.
func borneByMap(musts []statement) map[ruleIn]bool {
	borne := map[ruleIn]bool{}
	for _, m := range features.Coverage() {
		for _, mapped := range musts {
			if len(m.Rules) == 0 || !mapped.isIn(m) {
				continue
			}
			for _, s := range musts {
				same := s.text == mapped.text || s.page == mapped.page && s.anchor == mapped.anchor
				if s == mapped || same && s.revision < protocol.LatestLegacy && mapped.revision == protocol.LatestLegacy {
					for _, id := range m.Rules {
						borne[ruleIn{id, s.revision}] = true
					}
				}
			}
		}
	}
	return borne
}

// holdsIn reports whether a revision has the ground that a line of testdata/grounds.txt gives.
func holdsIn(revision protocol.Revision, kind, place string, musts []statement) bool {
	switch kind {
	case "json-rpc", "contract":
		return true
	case "schema":
		schema, err := os.ReadFile(filepath.Join(os.Getenv("MCP_SPEC_DIR"), "schema", string(revision), "schema.json"))
		Expect(err).NotTo(HaveOccurred())
		return strings.Contains(string(schema), `"`+place+`": {`)
	}
	return kind == "must" && slices.ContainsFunc(musts, func(s statement) bool {
		section := s.page + "#" + s.anchor
		return s.revision == revision && place == section || place == string(s.revision)+"/"+section
	})
}

var _ = It("rests every @must rule on a MUST or on the schema, in each of its revisions", func() {
	musts := slices.DeleteFunc(readStatements(), func(s statement) bool { return s.level != "must" })
	borne := borneByMap(musts)
	var unborne []ruleIn
	for _, rule := range slices.DeleteFunc(features.Server(), isOfExtension) {
		for _, revision := range rule.Revisions {
			if at := (ruleIn{rule.ID, revision}); rule.Level == features.Must && !borne[at] {
				unborne = append(unborne, at)
			}
		}
	}
	for _, line := range linesOf("testdata/grounds.txt") {
		if line == "" || line[0] == '#' {
			continue
		}
		var id, kind, place string
		_, err := fmt.Sscan(line, &id, &kind, &place)
		Expect(err).NotTo(HaveOccurred(), line)
		before := len(unborne)
		unborne = slices.DeleteFunc(unborne, func(at ruleIn) bool { return at.id == id && holdsIn(at.revision, kind, place, musts) })
		Expect(len(unborne)).To(BeNumerically("<", before), "no @must rule needs this line, or the place does not exist: %s", line)
	}
	Expect(unborne).To(BeEmpty(), "name each of %v in the statement map or in testdata/grounds.txt, or lower its level", unborne)
})
