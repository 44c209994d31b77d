package reports

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// renderReleaseNotes lists the changes from a contract, whether or not a baseline excuses them.
func renderReleaseNotes(report *Report) []byte {
	var breaking, notable, compatible, stale []string
	for _, target := range report.Targets {
		for _, result := range target.Results {
			for _, f := range result.Findings {
				if result.Verdict == Fail {
					breaking = append(breaking, noteOn(f))
				} else {
					notable = append(notable, noteOn(f))
				}
			}
		}
		for _, c := range target.Changes {
			compatible = append(compatible, noteOn(Finding{Subject: c.Subject, Got: c.Text}))
		}
		for _, entry := range target.Stale { // they fail the command, so the output has to say why
			stale = append(stale, "- "+codeSpan(strings.TrimSpace(entry.Rule+" "+entry.Subject))+"\n")
		}
	}
	var sections []string
	for _, section := range []struct {
		title string
		notes []string
	}{{"Breaking changes", breaking}, {"Changes to check", notable}, {"Compatible changes", compatible}, {"Stale entries of the baseline", stale}} {
		if section.notes != nil {
			sections = append(sections, "## "+section.title+"\n\n"+strings.Join(section.notes, ""))
		}
	}
	if sections == nil {
		return []byte("No changes.\n")
	}
	return []byte(strings.Join(sections, "\n"))
}

func noteOn(f Finding) string {
	text := f.Subject + ": " + f.Got
	if noun, _, _ := strings.Cut(f.Subject, " "); f.Subject == "" {
		text = f.Got
	} else if rest, isAboutIt := strings.CutPrefix(f.Got, "the "+noun+" "); isAboutIt {
		text = f.Subject + " " + rest
	}
	note := "- " + prose(sentence(text)) + "."
	if f.Witness != "" && width(f.Witness) <= shortValue {
		example := "No longer valid"
		if strings.HasPrefix(f.Path, "$.structuredContent") {
			example = "Now possible"
		}
		note += fmt.Sprintf(" %s: %s", example, codeSpan(f.Witness))
	}
	if f.Diff != "" {
		fence := fenceFor(f.Diff, 3)
		lines := []string{note, fence + "diff"}
		for line := range strings.Lines(f.Diff) {
			lines = append(lines, inert(strings.TrimSuffix(line, "\n")))
		}
		note = strings.Join(append(lines, fence), "\n  ")
	}
	return note + "\n"
}

// foreign matches what a change quotes from a server, even if it was cut, and any other character that could be markup.
var foreign = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*(?:"|\\?$)|[^\w ,.;:()-]|_`)

// prose puts a server's words in code, where no renderer finds markup, a link or a mention.
func prose(text string) string {
	return foreign.ReplaceAllStringFunc(text, func(match string) string {
		if name, err := strconv.Unquote(match); err == nil && strings.TrimSpace(name) == name && name != "" {
			return codeSpan(name)
		}
		if match[0] == '"' {
			return codeSpan(match)
		}
		return fmt.Sprintf("&#%d;", []rune(match)[0])
	})
}
