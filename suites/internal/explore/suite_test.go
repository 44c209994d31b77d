package explore_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

func TestMain(m *testing.M) { Main(m) }

func TestExplore(t *testing.T) {
	suiteT = t
	RunSuite(t, "explore")
}

// waiting are the runs that mostly wait. They are made side by side, ahead of their specs.
var waiting []func()

// ahead returns what run gives. Call it while the specs are declared.
func ahead[T any](run func() T) func() T {
	once := sync.OnceValue(run)
	waiting = append(waiting, func() { once() })
	return once
}

var _ = BeforeSuite(func() {
	var running sync.WaitGroup
	for _, run := range waiting {
		running.Go(func() {
			defer GinkgoRecover()
			run()
		})
	}
	running.Wait() // their load would make the tools of the other specs look slow
})

type object = map[string]any

// tool is one of a workshop. It is read-only unless hints say otherwise.
type tool struct {
	name, schema, hints string
	// takes is how long a call waits, beside any others, before it runs.
	takes time.Duration
	// run returns a reply, or else a text or JSON for a result.
	run func(arguments tree.Object) any
}

// These are replies.
type (
	refusal  string
	rpcError struct {
		code    int
		message string
	}
	// raw writes the HTTP reply itself.
	raw func(http.ResponseWriter, *http.Request)
)

const thrown = refusal("Cannot read properties of undefined (reading 'x')")

// workshop is a server whose tools are Go functions, and so can have state. It runs one at a time.
type workshop struct {
	tools []tool
	mu    sync.Mutex
	got   map[string][]tree.Object
}

func serving(tools ...tool) *workshop {
	return &workshop{tools: tools, got: map[string][]tree.Object{}}
}

func parse(text string) any {
	value, _ := tree.Parse([]byte(text))
	return value
}

func (s *workshop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := tree.AsObject(parse(string(body)))
	if r.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	if !request.Has("id") {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	response := object{"jsonrpc": "2.0", "id": request["id"]}
	switch answer := s.answer(request).(type) {
	case raw:
		answer(w, r)
		return
	case rpcError:
		response["error"] = object{"code": answer.code, "message": answer.message}
	default:
		response["result"] = answer
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, tree.Show(response))
}

func (s *workshop) answer(request tree.Object) any {
	switch request.Text("method") {
	case protocol.MethodInitialize:
		return object{"protocolVersion": "2025-11-25", "capabilities": object{"tools": object{}}, "serverInfo": object{"name": "workshop", "version": "1"}}
	case protocol.MethodPing:
		return object{}
	case protocol.MethodListTools:
		var listed []object
		for _, t := range s.tools {
			schema, hints := tree.AsObject(parse(t.schema)).With("type", "object"), parse(t.hints)
			if hints == nil {
				hints = object{"readOnlyHint": true}
			}
			listed = append(listed, object{"name": t.name, "inputSchema": schema, "annotations": hints})
		}
		return object{"tools": listed}
	case protocol.MethodCallTool:
		if i := slices.IndexFunc(s.tools, func(t tool) bool { return t.name == request.Text("params", "name") }); i >= 0 {
			return s.call(s.tools[i], request.Object("params", "arguments"))
		}
	}
	return rpcError{protocol.CodeMethodNotFound, "Method not found"}
}

func (s *workshop) call(t tool, arguments tree.Object) any {
	<-time.After(t.takes)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.got[t.name] = append(s.got[t.name], arguments)
	text := func(text string) []object { return []object{{"type": "text", "text": text}} }
	switch answer := t.run(arguments).(type) {
	case raw, rpcError:
		return answer
	case refusal:
		return object{"content": text(string(answer)), "isError": true}
	case string:
		return object{"content": text(answer)}
	default:
		return object{"content": text(tree.Show(answer))}
	}
}

func (s *workshop) sentTo(name string) (inputs []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, arguments := range s.got[name] {
		inputs = append(inputs, tree.Show(arguments))
	}
	return inputs
}

var ownCode = []string{"input-handled", "tool-succeeds", "tool-arguments-declared", "tool-read-only-kept", "tool-idempotent-kept"}

func explored(s *workshop, options suites.Options) reports.Target {
	GinkgoHelper()
	if options.Revisions = []protocol.Revision{protocol.Rev20251125}; options.Rules == nil {
		options.Rules = ownCode
	}
	return Judge(suites.Target{Handler: s}, options)
}

func always(answer any) func(tree.Object) any { return func(tree.Object) any { return answer } }

// throwsIf returns a tool that is fine on any other input.
func throwsIf(schema string, bug func(tree.Object) bool) tool {
	return tool{name: "t", schema: schema, run: func(arguments tree.Object) any {
		if bug(arguments) {
			return thrown
		}
		return "fine"
	}}
}

var healthy = tool{name: "healthy", run: always("fine")}

// bug is a finding, with its rule.
type bug struct {
	Rule string
	reports.Finding
}

func bugsOf(target reports.Target) (bugs []bug) {
	for _, result := range target.Results {
		for _, finding := range result.Findings {
			bugs = append(bugs, bug{result.Rule, finding})
		}
	}
	return bugs
}

func aBug(rule, name string, input any) types.GomegaMatcher {
	return SatisfyAll(HaveField("Rule", rule), HaveField("Subject", `tool "`+name+`"`), HaveField("Input", input))
}

// verdictOf runs a finding's scenario as a user's own.
func verdictOf(target suites.Target, found bug) reports.Verdict {
	GinkgoHelper()
	return Judge(target, regressionTest(found)).Results[0].Verdict
}

// regressionTest returns the options that run a finding's scenario, and nothing else.
func regressionTest(found bug) suites.Options {
	GinkgoHelper()
	Expect(found.Scenario).NotTo(BeEmpty(), "a finding has no scenario: %+v", found)
	options := Own("Feature: F\n" + strings.TrimSpace(found.Scenario))
	options.Revisions = []protocol.Revision{protocol.Rev20251125}
	return options
}
