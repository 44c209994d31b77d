package specdoc

import (
	"cmp"
	"slices"

	"github.com/mcpconform/mcp-conform/suites"
)

const glossaryIntro = "The vocabulary that the server rules share with your own feature files. A word in braces stands for a value or another phrase. " +
	"A step that is not here is a named check, which only its rules use."

type glossarySection struct {
	Title   string
	Phrases []suites.Phrase
}

// glossaryOf groups the phrases that have help, with the sections in the order of their first phrase.
func glossaryOf(phrases []suites.Phrase) (sections []glossarySection) {
	for _, phrase := range phrases {
		if phrase.Help == "" {
			continue
		}
		title := cmp.Or(phrase.Section, "Steps")
		i := slices.IndexFunc(sections, func(s glossarySection) bool { return s.Title == title })
		if i < 0 {
			i, sections = len(sections), append(sections, glossarySection{Title: title})
		}
		sections[i].Phrases = append(sections[i].Phrases, phrase)
	}
	return sections
}
