package proctree

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	// headline starts the report of a crash in Go, Rust, Java, .NET, PHP and Ruby, and a trace follows it.
	headline = regexp.MustCompile(`(?m)^(?:panic: .*|fatal error: .*|thread .* panicked at .*(?:\n.*)?|Exception in thread .*|Unhandled exception\..*|PHP Fatal error: .*|\S+\.rb:\d+:in .*\(\S+\))$`)
	// exception is the line of Python and JavaScript, perhaps within the frame of an exception group.
	exception = regexp.MustCompile(`(?m)^[ |]*(?:Uncaught )?([\w.]*(?:Error|Exception)\b(?: \[\w+\])?(?::.*)?)$`)
)

// Reason returns the line that most likely says why the process has ended: that of a crash report, or else the last.
func (t *Tail) Reason() string {
	text := t.text()
	return cmp.Or(crashLine(text), strings.TrimSpace(text[strings.LastIndex(text, "\n")+1:]))
}

// HasCrashReport reports whether the output has what a runtime prints for an error that nothing has caught.
func (t *Tail) HasCrashReport() bool { return crashLine(t.text()) != "" }

func crashLine(text string) string {
	if found := headline.FindAllString(text, -1); found != nil {
		return strings.ReplaceAll(found[len(found)-1], "\n", " ")
	}
	if found := exception.FindAllStringSubmatch(text, -1); found != nil {
		return found[len(found)-1][1]
	}
	return ""
}
