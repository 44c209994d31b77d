package features

import (
	"embed"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Reason says why no rule checks a statement.
type Reason string

// The reasons.
const (
	BindsClients              Reason = "client"
	BindsAuthorizationServers Reason = "authorization-server"
	// BindsOthers is for views, proxies, caches and custom transports, and for a MUST that asks nothing.
	BindsOthers Reason = "other"
	// Unobservable statements cannot be judged from the wire.
	Unobservable Reason = "unobservable"
	// Intrusive statements could be judged only by attacking or flooding the server.
	Intrusive Reason = "intrusive"
	// Gap is for a statement that could be checked, and is not.
	Gap Reason = "gap"
)

var reasons = []Reason{BindsClients, BindsAuthorizationServers, BindsOthers, Unobservable, Intrusive, Gap}

// Mapping ties MUST statements of the specification to rules, or to a reason.
// A statement that is checked only in part has one of each.
type Mapping struct {
	// Either Revision or Extension is set.
	Revision  protocol.Revision
	Extension string
	Page      string
	// Anchor is empty for the text above a page's first heading.
	Anchor string
	// Lines locate the statements in the page's source. Without any, the whole section is meant.
	Lines []int
	// Rules are the ids of the rules that check the statements. Without any, Reason and Note say why.
	Rules  []string
	Reason Reason
	Note   string
}

// specCommit is the version of the specification's source whose lines the map gives.
const specCommit = "b0f60ba5409db7a6582440a7b473cc0398890f15"

// SourceURL returns the address of one of m's Lines, in the source of its page.
func (m Mapping) SourceURL(line int) string {
	if m.Extension != "" {
		return fmt.Sprintf("%s?plain=1#L%d", pageOf(m.Extension, m.Page), line)
	}
	return fmt.Sprintf("https://github.com/modelcontextprotocol/modelcontextprotocol/blob/%s/docs/specification/%s/%s.mdx?plain=1#L%d", specCommit, m.Revision, m.Page, line)
}

// Section returns m's page and anchor, and their address. A folder's index page goes by the folder, as on the site.
func (m Mapping) Section() (location, address string) {
	location = strings.TrimSuffix(strings.TrimSuffix(m.Page, "/index")+"#"+m.Anchor, "#")
	return location, sectionURL(m.Extension, m.Revision, location)
}

// Coverage returns what the server rules make of every MUST in the newest revision of each era and in each extension, page by page.
func Coverage() []Mapping {
	all := coverageIn("coverage")
	for _, extension := range extensions() {
		all = append(all, mustLoad(files, path.Join(extension.dir, "statements.txt"), Mapping{Extension: extension.ID})...)
	}
	return all
}

// ClientCoverage is the same for the client rules, and the MUSTs of those two revisions that bind a client.
func ClientCoverage() []Mapping { return coverageIn("coverage/client") }

//go:embed coverage
var coverageFiles embed.FS

func coverageIn(dir string) (all []Mapping) {
	for _, revision := range []protocol.Revision{protocol.LatestLegacy, protocol.LatestModern} {
		all = append(all, mustLoad(coverageFiles, path.Join(dir, string(revision)+".txt"), Mapping{Revision: revision})...)
	}
	return all
}

func mustLoad(from embed.FS, name string, blank Mapping) []Mapping {
	mappings, err := loadCoverage(from, name, blank)
	if err != nil {
		panic(err) // the files are compiled in, and a test reads them
	}
	return mappings
}

// loadCoverage reads one file, whose entries start as blank. coverage/README.md describes the format.
func loadCoverage(from embed.FS, name string, blank Mapping) (mappings []Mapping, _ error) {
	source, err := from.ReadFile(name)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(string(source), "\n")
	if strings.TrimSpace(lines[0]) != "format 1" {
		return nil, fmt.Errorf(`%s does not start with "format 1"`, name)
	}
	for i, line := range lines[1:] {
		switch line = strings.TrimSpace(line); {
		case line == "":
		case line[0] != '#':
			blank.Page = line
		default:
			mapping := blank
			if err := mapping.read(line[1:]); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", name, i+2, err)
			}
			mappings = append(mappings, mapping)
		}
	}
	return mappings, nil
}

// read takes "ANCHOR LINE… = RULE…" or "ANCHOR LINE… = REASON: NOTE".
func (m *Mapping) read(text string) error {
	place, outcome, found := strings.Cut(text, " = ")
	if !found {
		return fmt.Errorf(`%q has no " = "`, text)
	}
	var numbers string
	m.Anchor, numbers, _ = strings.Cut(place, " ")
	for number := range strings.FieldsSeq(numbers) {
		line, err := strconv.Atoi(number)
		if err != nil {
			return err
		}
		m.Lines = append(m.Lines, line)
	}
	reason, note, isReason := strings.Cut(outcome, ": ")
	if !isReason {
		m.Rules = strings.Fields(outcome)
		return nil
	}
	if m.Reason, m.Note = Reason(reason), note; !slices.Contains(reasons, m.Reason) {
		return fmt.Errorf("%q is none of the reasons %v", reason, reasons)
	}
	return nil
}
