package features

import (
	"regexp"
	"slices"
	"strings"
)

// The lines of a scenario's description that hold data. One that names no known host or SDK stays prose.
var (
	briefLine    = regexp.MustCompile(`^In short: (.+)$`)
	breaksLine   = regexp.MustCompile(`^Breaks ([a-z, -]+): (https://\S+) \((\d{4}-\d\d-\d\d)\)$`)
	sdkFixLine   = regexp.MustCompile(`^Fix in ([a-z\d, -]+): (.+)$`)
	noOptionLine = regexp.MustCompile(`^No option in ([a-z\d, -]+)\.()$`)
)

// readNotes takes a scenario's description. "Why: …" and "Fix: …" may each run over several lines.
func (r *Rule) readNotes(description string) {
	var prose []string
	for line := range strings.Lines(description) {
		if words := strings.Fields(line); !r.readData(strings.Join(words, " ")) {
			prose = append(prose, words...)
		}
	}
	why, fix, _ := strings.Cut(" "+strings.Join(prose, " "), " Fix: ")
	r.Why, r.Fix = strings.TrimPrefix(strings.TrimSpace(why), "Why: "), fix
}

func (r *Rule) readData(line string) bool {
	if parts := briefLine.FindStringSubmatch(line); parts != nil {
		r.Brief = parts[1]
		return true
	}
	if hosts, parts := namesIn(breaksLine, line, func(h Host) bool { return slices.Contains(Hosts(), h) }); hosts != nil {
		for _, host := range hosts {
			r.Breaks = append(r.Breaks, Breakage{host, parts[2], parts[3]})
		}
		return true
	}
	for _, form := range []*regexp.Regexp{sdkFixLine, noOptionLine} {
		if sdks, parts := namesIn(form, line, func(s SDK) bool { return s.Title() != "" }); sdks != nil {
			if r.sdkFixes == nil {
				r.sdkFixes = map[SDK]string{}
			}
			for _, sdk := range sdks {
				r.sdkFixes[sdk] = parts[2]
			}
			return true
		}
	}
	return false
}

// namesIn returns the list in the first group of a form, and all its groups. It returns nil unless every name is known.
func namesIn[S ~string](form *regexp.Regexp, line string, known func(S) bool) (names []S, parts []string) {
	if parts = form.FindStringSubmatch(line); parts == nil {
		return nil, nil
	}
	for name := range strings.SplitSeq(parts[1], ", ") {
		if names = append(names, S(name)); !known(S(name)) {
			return nil, nil
		}
	}
	return names, parts
}
