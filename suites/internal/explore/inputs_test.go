package explore_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/faultneeds"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

func number(arguments tree.Object, path ...string) float64 {
	value, _ := arguments.Get(path...).(float64)
	return value
}

var _ = DescribeTable("A bug that takes one kind of input is found, with the smallest that shows it",
	func(properties, smallest string, bug func(tree.Object) bool) {
		schema := `{"properties": {"noise": {"type": "string"}, ` + properties + `}}`
		Expect(bugsOf(explored(serving(throwsIf(schema, bug)), suites.Options{}))).To(ConsistOf(aBug("input-handled", "t", smallest)))
	},
	Entry("an example", `"a": {"type": "string", "examples": ["x", "zebra"]}`, `{"a":"zebra"}`, func(a tree.Object) bool { return a["a"] == "zebra" }),
	Entry("one in a description", `"a": {"type": "string", "description": "A unit, e.g. kg, lb or stone."}`, `{"a":"stone"}`, func(a tree.Object) bool { return a["a"] == "stone" }),
	Entry("a default", `"a": {"type": "integer", "default": 37}`, `{"a":37}`, func(a tree.Object) bool { return a["a"] == 37.0 }),
	Entry("an enum member", `"a": {"enum": ["x", "y", "z"]}`, `{"a":"z"}`, func(a tree.Object) bool { return a["a"] == "z" }),
	Entry("a boolean", `"a": {"type": "boolean"}`, `{"a":true}`, func(a tree.Object) bool { return a["a"] == true }),
	Entry("null", `"a": {"anyOf": [{"type": "string"}, {"type": "null"}]}`, `{"a":null}`, func(a tree.Object) bool { return a.Has("a") && a["a"] == nil }),
	Entry("one of several types", `"a": {"type": ["string", "integer"]}`, `{"a":1}`, func(a tree.Object) bool { return number(a, "a") > 0 }),
	Entry("a member of a second branch",
		`"a": {"oneOf": [{"type": "object", "required": ["x"], "properties": {"x": {"const": 1}}}, {"type": "object", "required": ["y"], "properties": {"y": {"enum": ["p", "q"]}}}]}`,
		`{"a":{"y":"q"}}`, func(a tree.Object) bool { return a.Text("a", "y") == "q" }),
	Entry("a member that is left out", `"a": {"type": "integer", "default": 5}`, `{}`, func(a tree.Object) bool { return !a.Has("a") }),
	Entry("a maximum", `"a": {"type": "integer", "minimum": 1, "maximum": 500}`, `{"a":251}`, func(a tree.Object) bool { return number(a, "a") > 250 }),
	Entry("an exclusive minimum", `"a": {"type": "integer", "exclusiveMinimum": -8}`, `{"a":-7}`, func(a tree.Object) bool { return a["a"] == -7.0 }),
	Entry("a fraction", `"a": {"type": "number"}`, `{"a":0.5}`, func(a tree.Object) bool { return a.Has("a") && !tree.IsInteger(a["a"]) }),
	Entry("the empty text", `"a": {"type": "string"}`, `{"a":""}`, func(a tree.Object) bool { return a["a"] == "" }),
	Entry("a quote", `"a": {"type": "string"}`, `{"a":"\""}`, func(a tree.Object) bool { return strings.Contains(a.Text("a"), `"`) }),
	Entry("an emoji", `"a": {"type": "string"}`, `{"a":"🙂"}`, func(a tree.Object) bool {
		return strings.ContainsFunc(a.Text("a"), func(r rune) bool { return r > 0xFFFF })
	}),
	Entry("a long text", `"a": {"type": "string", "maxLength": 90}`, `{"a":"`+strings.Repeat("a", 65)+`"}`, func(a tree.Object) bool { return len(a.Text("a")) > 64 }),
	Entry("the empty array", `"a": {"type": "array", "items": {"type": "string"}}`, `{"a":[]}`, func(a tree.Object) bool { return a.Describe("a") == "[]" }),
	Entry("a full array", `"a": {"type": "array", "maxItems": 9, "items": {"const": 1}}`, `{"a":[1,1,1,1,1]}`, func(a tree.Object) bool { return len(a.Array("a")) > 4 }),
	Entry("a member of an item", `"a": {"type": "array", "items": {"type": "object", "properties": {"n": {"type": "integer"}}}}`, `{"a":[{"n":0}]}`,
		func(a tree.Object) bool { return strings.Contains(a.Describe("a"), `"n":0`) }),
	Entry("a format", `"a": {"type": "string", "format": "date"}`, `{"a":"2024-02-29"}`, func(a tree.Object) bool { return strings.HasSuffix(a.Text("a"), "02-29") }),
	Entry("a pattern", `"a": {"type": "string", "pattern": "^(day|week)(ly)?$"}`, `{"a":"weekly"}`, func(a tree.Object) bool { return a["a"] == "weekly" }),
	Entry("a pair", `"a": {"enum": ["x", "y", "z"]}, "b": {"type": "boolean"}, "c": {"enum": [1, 2, 3]}`, `{"a":"y","c":3}`,
		func(a tree.Object) bool { return a["a"] == "y" && a["c"] == 3.0 }),
)

// notes has ids that are others on each server, and a bug on its ninth note.
func notes(show func(ids []string) any, broken bool) *workshop {
	var ids []string
	for range 12 {
		ids = append(ids, "n-7"+strings.ToLower(rand.Text()[:8]))
	}
	return serving(
		tool{name: "open_note", schema: `{"required": ["note_id"], "properties": {"note_id": {"type": "string"}}}`, run: func(a tree.Object) any {
			switch i := slices.Index(ids, a.Text("note_id")); {
			case i < 0:
				return refusal("No note with the id " + a.Text("note_id"))
			case i == 8 && broken:
				return thrown
			}
			return "A note."
		}},
		tool{name: "browse", run: always(show(ids))},
	)
}

func asJSON(ids []string) any {
	var items []object
	for _, id := range ids {
		items = append(items, object{"id": id, "title": "Milk"})
	}
	return object{"items": items}
}

var _ = Describe("Real values", func() {
	DescribeTable("reach the one record that has a bug", func(show func([]string) any) {
		target := explored(notes(show, true), suites.Options{})
		Expect(bugsOf(target)).To(ConsistOf(aBug("input-handled", "open_note", HavePrefix(`{"note_id":"n-7`))))
		Expect(*target.Coverage.Tools).To(Equal(reports.Count{Listed: 2, Called: 2, Succeeded: 2}))
		Expect(target.Tools[1].Tried).To(ContainElements("real values", "strings", "the same again"))
	},
		Entry("from JSON", asJSON),
		Entry("from a list in prose", func(ids []string) any { return "Your notes:\n- Milk (" + strings.Join(ids, ")\n- Milk (") + ")" }),
		Entry("from the keys of a map", func(ids []string) any {
			byID := object{}
			for _, id := range ids {
				byID[id] = object{"done": true}
			}
			return byID
		}),
	)

	It("go together where one belongs to the other", func() {
		target := explored(serving(
			tool{name: "list_files", run: always([]object{{"bucket_name": "red", "id": 4711}, {"bucket_name": "blue", "id": 815}})},
			tool{name: "get_file", schema: `{"required": ["bucket_name", "id"], "properties": {"bucket_name": {"type": "string"}, "id": {"type": "integer"}}}`, run: func(a tree.Object) any {
				answer, found := map[string]any{"red4711": "A file.", "blue815": thrown}[fmt.Sprint(a["bucket_name"], a["id"])]
				if !found {
					return refusal("Not found")
				}
				return answer
			}},
		), suites.Options{})
		Expect(bugsOf(target)).To(ConsistOf(aBug("input-handled", "get_file", `{"bucket_name":"blue","id":815}`)))
	})

	It("include no credential", func() {
		s := notes(func([]string) any { return object{"api_key": "k-7f3a9", "text": "x", "session_token": "t-99aa1"} }, false)
		explored(s, suites.Options{})
		Expect(s.sentTo("open_note")).NotTo(ContainElement(MatchRegexp("k-7f3a9|t-99aa1")))
	})

	It("are lacking where a tool refuses politely, which is no finding, and is said", func() {
		target := explored(notes(func([]string) any { return "Nothing." }, true), suites.Options{})
		Expect(MessagesOf(target, reports.Advice, reports.Error)).To(BeEmpty())
		Expect(*target.Coverage.Tools).To(Equal(reports.Count{Listed: 2, Called: 2, Succeeded: 1}))
		Expect(target.Tools[1].Reason).To(HavePrefix("refused every input"))
	})

	It("reach a tool that destroys only if the run has created them, and the scenario creates them again", func() {
		shelf := func(broken bool) (*workshop, map[string]bool) {
			books := map[string]bool{"b-100": true}
			return serving(
				tool{name: "list_books", run: func(tree.Object) any { return object{"books": []object{{"id": "b-100"}}} }},
				tool{name: "add_book", hints: `{}`, schema: `{"properties": {"title": {"type": "string"}}}`, run: func(tree.Object) any {
					id := "b-1" + rand.Text()
					books[id] = true
					return object{"id": id}
				}},
				tool{name: "delete_book", hints: `{}`, schema: `{"required": ["id"], "properties": {"id": {"type": "string"}}}`, run: func(a tree.Object) any {
					there, known := books[a.Text("id")]
					if !known || !there && !broken {
						return refusal("No such book")
					}
					if books[a.Text("id")] = false; !there {
						return thrown
					}
					return "Deleted."
				}},
			), books
		}
		s, books := shelf(true)
		found := bugsOf(explored(s, suites.Options{CallTools: suites.CallAll}))
		Expect(books).To(HaveKeyWithValue("b-100", true))
		Expect(s.sentTo("delete_book")).NotTo(ContainElement(`{"id":""}`))
		Expect(found).To(ConsistOf(aBug("input-handled", "delete_book", HavePrefix(`{"id":"b-1`))))
		Expect(strings.Count(found[0].Scenario, `"delete_book" with {"id":"${id1}"}`)).To(Equal(2), found[0].Scenario)
		for broken, verdict := range map[bool]reports.Verdict{true: reports.Fail, false: reports.Pass} {
			s, _ = shelf(broken)
			Expect(verdictOf(suites.Target{Handler: s}, found[0])).To(Equal(verdict))
		}
	})
})

var _ = It("keeps made-up numbers from a tool that destroys, and knows one that creates by its new ids", func() {
	plants := map[float64]bool{0: true, 1: true, 2: true, 10: true}
	s := serving(
		tool{name: "sow", hints: `{}`, schema: `{"properties": {"crop": {"type": "string"}}}`, run: func(tree.Object) any {
			id := float64(500 + len(plants))
			plants[id] = true
			return object{"plant_id": id}
		}},
		tool{name: "uproot", hints: `{"destructiveHint": true}`, schema: `{"required": ["plant_id"], "properties": {"plant_id": {"type": "integer"}}}`, run: func(a tree.Object) any {
			if !plants[number(a, "plant_id")] {
				return refusal("No such plant")
			}
			plants[number(a, "plant_id")] = false
			return "Uprooted."
		}},
	)
	target := explored(s, suites.Options{CallTools: suites.CallAll, Fuzz: RunTimeout / 32})
	Expect([]bool{plants[0], plants[1], plants[2], plants[10]}).To(HaveEach(BeTrue()))
	Expect(target.Coverage.Tools.Succeeded).To(Equal(2))
})

var _ = Describe("The inputs of a run", func() {
	const wide = `{"properties": {"n": {"type": "integer", "maximum": 1000000}, "text": {"type": "string", "maxLength": 50000}, "delay_ms": {"type": "integer", "maximum": 9000},
		"url": {"type": "string", "description": "Such as 'https://example.com/a'"}, "host": {"type": "string"}}}`
	wideTool := tool{name: "t", schema: wide, run: always("fine")}

	It("are the same each time, small, and name no real host", func() {
		first, second := serving(wideTool), serving(wideTool)
		explored(first, suites.Options{})
		explored(second, suites.Options{})
		Expect(first.sentTo("t")).To(Equal(second.sentTo("t")))
		Expect(len(first.got["t"])).To(BeNumerically(">", 30))
		for _, a := range first.got["t"] {
			Expect(max(number(a, "n"), float64(len(a.Text("text"))))).To(BeNumerically("<=", 10_000))
			Expect(number(a, "delay_ms")).To(BeNumerically("<=", 1))
			Expect([]string{a.Text("url"), a.Text("host")}).To(HaveEach(Or(BeEmpty(), ContainSubstring(".invalid"), Equal("two words"))))
		}
	})

	It("are few for a server elsewhere, unless the user asks, and what they show is still reported", func() {
		for inputs, many := range map[suites.InputPolicy]bool{"": false, suites.InputsMany: true} {
			s := serving(wideTool, tool{name: "broken", run: always(thrown)})
			web := httptest.NewServer(s)
			defer web.Close()
			var remote suites.Target
			remote.URL, remote.RoundTripper = faultneeds.SeemRemote(web.URL)
			target := Judge(remote, suites.Options{Rules: ownCode, Inputs: inputs})
			Expect(len(s.sentTo("t")) > 2).To(Equal(many))
			Expect(len(s.sentTo("broken")) > 2).To(Equal(many))
			Expect(bugsOf(target)).To(ConsistOf(aBug("input-handled", "broken", "{}")))
		}
	})

	delayed := func() http.Handler {
		s := serving(wideTool)
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			<-time.After(45 * time.Millisecond)
			s.ServeHTTP(w, r)
		})
	}
	inOneRevision := suites.Options{Revisions: []protocol.Revision{protocol.Rev20251125}}
	inProcess := ahead(func() reports.Target { return Judge(suites.Target{Handler: delayed()}, inOneRevision) })
	It("are many for a handler, which only a busy machine makes slow", func() {
		Expect(inProcess().Tools).To(ConsistOf(HaveField("Tried", ContainElement("bounds"))))
	})
	behindTunnel := ahead(func() reports.Target {
		web := httptest.NewServer(delayed())
		defer web.Close()
		return Judge(suites.Target{URL: web.URL}, inOneRevision)
	})
	It("are few for one on loopback that answers nothing quickly", func() {
		Expect(behindTunnel().Tools).To(ConsistOf(HaveField("Tried", ConsistOf("plain"))))
		Expect(MessagesOf(behindTunnel(), reports.Pass)).To(HaveKeyWithValue("input-handled", ContainSubstring("--inputs many")))
	})

	It("are only the user's sets for a tool that writes, and start from them for one that reads", func() {
		writer := wideTool
		writer.name, writer.hints = "writer", `{}`
		s := serving(writer, throwsIf(wide, func(a tree.Object) bool { return a["text"] == "key" && a["n"] == 0.0 }))
		target := explored(s, suites.Options{CallTools: suites.CallAll, Arguments: suites.Arguments{
			ToolSets: map[string][]object{"writer": {{"n": 1}, {"n": 2}}, "t": {{"text": "key"}}},
		}})
		Expect(slices.Compact(slices.Sorted(slices.Values(s.sentTo("writer"))))).To(Equal([]string{`{"n":1}`, `{"n":2}`}))
		Expect(bugsOf(target)).To(ConsistOf(aBug("input-handled", "t", `{"n":0,"text":"key"}`)))
	})

	It("reach every tool of many", func() {
		var tools []tool
		for i := range 300 {
			tools = append(tools, throwsIf(`{"properties": {"a": {"type": "boolean"}}}`, func(a tree.Object) bool { return i == 217 && a["a"] == true }))
			tools[i].name = fmt.Sprint("t", i)
		}
		target := explored(serving(tools...), suites.Options{})
		Expect(bugsOf(target)).To(ConsistOf(aBug("input-handled", "t217", `{"a":true}`)))
		Expect(*target.Coverage.Tools).To(Equal(reports.Count{Listed: 300, Called: 300, Succeeded: 300}))
	})

	It("go on at random with a seed, which the rerun line has", func() {
		rare := throwsIf(`{"properties": {"n": {"type": "integer"}}}`, func(a tree.Object) bool { return int(number(a, "n"))%7 == 5 })
		Expect(bugsOf(explored(serving(rare), suites.Options{}))).To(BeEmpty())
		var sent [2][]string
		for i := range sent {
			s := serving(rare)
			web := httptest.NewServer(s)
			defer web.Close()
			target := Judge(suites.Target{URL: web.URL}, suites.Options{Rules: ownCode, Fuzz: RunTimeout / 8, Seed: 5})
			Expect(bugsOf(target)).To(ConsistOf(HaveField("Subject", `tool "t"`)))
			Expect(target.Results[0].Rerun).To(HaveSuffix("--fuzz " + (RunTimeout / 8).String() + " --seed 5"))
			sent[i] = s.sentTo("t")
		}
		both := min(len(sent[0]), len(sent[1]))
		Expect(sent[0][:both]).To(Equal(sent[1][:both]))
	})

	It("are fewer for a slow tool, and the report says so", Slow, func() {
		slow := wideTool
		slow.run = func(tree.Object) any { return <-time.After(330 * time.Millisecond) }
		s := serving(slow)
		Expect(explored(s, suites.Options{}).Tools[0].Reason).To(ContainSubstring("slow"))
		Expect(len(s.sentTo("t"))).To(BeNumerically("<=", 9))
	})
})
