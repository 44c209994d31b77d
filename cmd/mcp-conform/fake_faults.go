package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/specdoc"
	"github.com/mcpconform/mcp-conform/fakeserver"
)

func listFaults(out io.Writer) error {
	var list strings.Builder
	for _, fault := range fakeserver.Faults() {
		fmt.Fprintf(&list, "%s  breaks %s %s\n    %s\n", fault.Name, fault.Rule, faultScope(fault), fault.Description)
	}
	_, err := io.WriteString(out, list.String())
	return err
}

func faultScope(fault fakeserver.Fault) string {
	return fmt.Sprintf("(transports: %s; revisions: %s)", join(fault.Transports, ","), specdoc.RevisionSpan(fault.Revisions))
}

// noteIdleFaults spares people the wait for a fault that cannot show.
func (f *fakeFlags) noteIdleFaults(out io.Writer) {
	served := func(transport string) bool { return f.stdio == (transport == "stdio") }
	for _, fault := range fakeserver.Faults() {
		applies := slices.ContainsFunc(fault.Transports, served) && (f.revision == "" || slices.Contains(fault.Revisions, f.revision))
		if !applies && slices.Contains(f.options.Faults, fault.Name) {
			fmt.Fprintf(out, "%s: the fault %s breaks no rule here %s\n", program, fault.Name, faultScope(fault))
		}
	}
}
