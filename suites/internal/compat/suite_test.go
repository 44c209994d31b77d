package compat_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/compat"
)

func TestCompat(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "compat")
}

func compare(before, after string, direction compat.Direction) []compat.Change {
	GinkgoHelper()
	var schemas []tree.Object
	for _, text := range []string{before, after} {
		value, err := jsonmatch.Parse([]byte(text))
		Expect(err).NotTo(HaveOccurred(), text)
		schemas = append(schemas, tree.AsObject(value))
	}
	return compat.Compare(schemas[0], schemas[1], direction)
}

var effects = map[compat.Effect]string{compat.Breaking: "FAIL", compat.Undecided: "WARN", compat.Reworded: "TEXT", compat.Compatible: "ok"}

// lines has each change as its effect, its path, its text and its witness.
func lines(changes []compat.Change) []string {
	all := []string{}
	for _, c := range changes {
		line := fmt.Sprintf("%s $%s %s", effects[c.Effect], c.Path, c.Text)
		if c.Effect == compat.Reworded {
			line += fmt.Sprintf("%s %q to %q", c.Keyword, c.Before, c.After)
		}
		if c.Witness != "" {
			line += ": " + c.Witness
		}
		all = append(all, line)
	}
	return all
}
