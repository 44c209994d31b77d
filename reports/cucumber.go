package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/jsonfile"
)

type cucumberNode struct {
	ID          string `json:"id"`
	Keyword     string `json:"keyword"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Line        int    `json:"line"`
}

type cucumberFeature struct {
	cucumberNode
	URI      string             `json:"uri"`
	Elements []cucumberScenario `json:"elements"`
}

type cucumberScenario struct {
	cucumberNode
	Type  string         `json:"type"`
	Tags  []cucumberTag  `json:"tags"`
	Steps []cucumberStep `json:"steps"`
}

type cucumberTag struct {
	Name string `json:"name"`
}

type cucumberStep struct {
	Keyword string         `json:"keyword"`
	Name    string         `json:"name"`
	Line    int            `json:"line"`
	Result  cucumberResult `json:"result"`
}

type cucumberResult struct {
	Status  string `json:"status"`
	Message string `json:"error_message,omitzero"`
}

func renderCucumber(report *Report, options Options) ([]byte, error) {
	catalogue := map[string]features.Rule{}
	for _, rule := range slices.Concat(features.Server(), features.Client()) {
		catalogue[rule.ID] = rule
	}
	var all []cucumberFeature
	for _, target := range report.Targets {
		for _, cases := range groupBy(casesOf(target, options), func(c testCase) string { return c.Topic }) {
			name := inert(cases[0].Topic)
			if len(report.Targets) > 1 {
				name = report.suiteName(target) + ": " + name
			}
			feature := cucumberFeature{cucumberNode: cucumberNode{cucumberID(name), "Feature", name, strings.TrimSpace(inert(target.Name) + "\n" + coverageText(target)), 1}}
			feature.URI = cmp.Or(cases[0].File, catalogue[cases[0].Rule].File, feature.ID)
			for _, c := range cases {
				feature.Elements = append(feature.Elements, cucumberScenarioOf(c, feature.ID, max(1, c.Line, catalogue[c.Rule].Line)))
			}
			all = append(all, feature)
		}
	}
	return jsonfile.Encode(all)
}

func cucumberID(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), "-")) }

func cucumberScenarioOf(c testCase, featureID string, line int) cucumberScenario {
	scenario := cucumberScenario{
		cucumberNode: cucumberNode{featureID + ";" + cucumberID(c.name()), "Scenario", c.name(), c.summary(), line},
		Type:         "scenario",
		Tags:         []cucumberTag{{"@rule:" + inert(c.Rule)}, {"@verdict:" + string(c.status())}},
	}
	if c.Level != "" {
		scenario.Tags = append(scenario.Tags, cucumberTag{"@" + string(c.Level)})
	}
	// Readers take a scenario's status from its steps, so one of them has to carry the verdict.
	steps := slices.Clone(c.Steps)
	deciding := slices.IndexFunc(steps, func(step Step) bool { return step.Verdict != Pass })
	if len(steps) == 0 || deciding < 0 && c.Verdict != Pass {
		deciding, steps = len(steps), append(steps, Step{Keyword: "*", Text: c.Title})
	}
	for i, step := range steps {
		result := cucumberResult{Status: "skipped"}
		switch {
		case c.Verdict == Pass || i < deciding:
			result.Status = "passed"
		case i == deciding && (c.fails || c.Verdict == Error):
			result = cucumberResult{"failed", c.detail}
		case i == deciding:
			result.Message = c.detail
		}
		scenario.Steps = append(scenario.Steps, cucumberStep{inert(step.Keyword) + " ", inert(step.Text), line, result})
	}
	return scenario
}
