package scenario

import (
	"io"

	"github.com/cucumber/godog"
)

const silentFormat = "mcp-conform-silent"

// godog's list of formats is not safe for concurrent use, so it is extended before anything runs.
func init() {
	godog.Format(silentFormat, "Prints nothing.", func(string, io.Writer) godog.Formatter { return silent{} })
}

// silent spares godog the work of a report that nobody reads.
type silent struct{}

func (silent) TestRunStarted()                                                      {}
func (silent) Feature(*godog.GherkinDocument, string, []byte)                       {}
func (silent) Pickle(*godog.Scenario)                                               {}
func (silent) Defined(*godog.Scenario, *godog.Step, *godog.StepDefinition)          {}
func (silent) Failed(*godog.Scenario, *godog.Step, *godog.StepDefinition, error)    {}
func (silent) Passed(*godog.Scenario, *godog.Step, *godog.StepDefinition)           {}
func (silent) Skipped(*godog.Scenario, *godog.Step, *godog.StepDefinition)          {}
func (silent) Undefined(*godog.Scenario, *godog.Step, *godog.StepDefinition)        {}
func (silent) Pending(*godog.Scenario, *godog.Step, *godog.StepDefinition)          {}
func (silent) Ambiguous(*godog.Scenario, *godog.Step, *godog.StepDefinition, error) {}
func (silent) Summary()                                                             {}
