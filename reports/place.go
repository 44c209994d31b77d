package reports

import "fmt"

// place is "file:line" for a custom rule, and otherwise empty.
func (r Result) place() string {
	if r.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", r.File, r.Line)
}
