package reports

import (
	"encoding/xml"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name      string     `xml:"name,attr"`
	ClassName string     `xml:"classname,attr"`
	Failure   *junitNote `xml:"failure"`
	Error     *junitNote `xml:"error"`
	Skipped   *junitNote `xml:"skipped"`
	Output    string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func renderJUnit(report *Report, options Options) ([]byte, error) {
	root := junitSuites{Name: toolName}
	for _, target := range report.Targets {
		suite := junitSuite{Name: report.suiteName(target), Properties: []junitProperty{
			{"target", inert(target.Name)}, {"server", inert(target.Server)},
			{"transport", inert(string(target.Transport))}, {"totals", totalsLine(target)},
		}}
		if target.Client != "" {
			suite.Properties[1] = junitProperty{"client", inert(target.Client)}
		}
		if text := coverageText(target); text != "" {
			suite.Properties = append(suite.Properties, junitProperty{"coverage", text})
		}
		for _, c := range casesOf(target, options) {
			test := junitCaseOf(c, suite.Name)
			suite.Cases = append(suite.Cases, test)
			suite.add(test)
			root.add(test)
		}
		root.Suites = append(root.Suites, suite)
	}
	data, err := xml.MarshalIndent(root, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}

func junitCaseOf(c testCase, suite string) junitCase {
	test := junitCase{Name: c.name(), ClassName: suite + "." + inert(c.Topic)}
	switch {
	case c.fails:
		test.Failure = &junitNote{c.summary(), c.detail}
	case c.Verdict == Error:
		test.Error = &junitNote{c.summary(), c.detail}
	case c.Verdict == Pass:
		test.Output = inert(c.Message)
	case c.Verdict == Skip:
		test.Skipped = &junitNote{Message: c.summary()}
	default:
		// JUnit has no warning, and a finding that the gate lets through is still no pass.
		test.Skipped, test.Output = &junitNote{Message: c.summary()}, c.detail
	}
	return test
}

func (n *junitCounts) add(test junitCase) {
	n.Tests++
	switch {
	case test.Failure != nil:
		n.Failures++
	case test.Error != nil:
		n.Errors++
	case test.Skipped != nil:
		n.Skipped++
	}
}
