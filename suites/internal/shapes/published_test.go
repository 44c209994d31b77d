package shapes_test

import (
	"encoding/base64"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

// published is the schema that the specification publishes for a revision.
type published struct {
	rev      protocol.Revision
	defs     object
	compile  func(def string) *jsonschema.Schema
	subjects map[string]subject // under a key that is the same in every revision
}

// subject is a type of server message. Its values are results, {"params": …} or {"data": …}.
type subject struct {
	def     string
	samples []any
	valid   func(object) bool
	flaws   func(object) []shapes.Flaw
	// validOnceMended is valid, but with a JSONValue that takes any JSON value.
	validOnceMended func(object) bool
}

func readJSON(file string) object {
	data, err := os.ReadFile(file)
	Expect(err).NotTo(HaveOccurred())
	return parse(string(data))
}

func dig(value any, names ...string) any {
	for _, name := range names {
		members, _ := value.(object)
		value = members[name]
	}
	return value
}

func merged(base, over object) object {
	out := maps.Clone(base)
	maps.Copy(out, over)
	return out
}

func loadPublished(dir string, rev protocol.Revision) *published {
	file := filepath.Join(dir, "schema", string(rev), "schema.json")
	p := newPublished(rev, readJSON(file))
	if p.defs["JSONValue"] != nil {
		doc := readJSON(file)
		doc["$defs"].(object)["JSONValue"] = object{}
		for key, mended := range newPublished(rev, doc).subjects {
			s := p.subjects[key]
			s.validOnceMended = mended.valid
			p.subjects[key] = s
		}
	}
	return p
}

func newPublished(rev protocol.Revision, doc object) *published {
	section := "definitions"
	if doc[section] == nil {
		section = "$defs"
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat() // the prose requires URIs and base64 in every revision
	compiler.RegisterFormat(&jsonschema.Format{Name: "byte", Validate: func(value any) error {
		text, _ := value.(string)
		_, err := base64.StdEncoding.DecodeString(text)
		return err
	}})
	Expect(compiler.AddResource("urn:mcp", doc)).To(Succeed())

	p := &published{rev: rev, defs: doc[section].(object), subjects: map[string]subject{}}
	p.compile = func(def string) *jsonschema.Schema { return compiler.MustCompile("urn:mcp#/" + section + "/" + def) }
	p.addResults()
	p.addParams("ServerNotification", "JSONRPCNotification")
	p.addParams("ServerRequest", "JSONRPCRequest")
	p.addErrors()
	return p
}

// variants lists the definitions in a union, if the revision has it.
func (p *published) variants(union string) (defs []string) {
	refs, _ := dig(p.defs, union, "anyOf").([]any)
	for _, ref := range refs {
		defs = append(defs, path.Base(dig(ref, "$ref").(string)))
	}
	return defs
}

func (p *published) method(def string) string {
	return dig(p.defs, def, "properties", "method", "const").(string)
}

func (p *published) addResults() {
	add := func(key, def, resultType string, flaws func(object) []shapes.Flaw) {
		schema, samples := p.compile(def), p.samples(p.defs[def], "")
		for i, sample := range samples {
			if p.rev.Modern() {
				samples[i] = merged(sample.(object), object{"resultType": resultType})
			}
		}
		p.subjects[key] = subject{def: def, samples: samples, flaws: flaws, valid: func(v object) bool { return schema.Validate(v) == nil }}
	}
	for _, request := range p.variants("ClientRequest") {
		method, def := p.method(request), strings.TrimSuffix(request, "Request")+"Result"
		if p.defs[def] == nil {
			def = "Result"
		}
		add(method+" result", def, "complete", func(v object) []shapes.Flaw { return shapes.Result(p.rev, method, v) })
	}
	if p.defs["InputRequiredResult"] != nil {
		add("input", "InputRequiredResult", "input_required", func(v object) []shapes.Flaw {
			return shapes.Result(p.rev, protocol.MethodCallTool, v)
		})
	}
	if p.defs["CreateTaskResult"] != nil {
		add("task", "CreateTaskResult", "", func(v object) []shapes.Flaw { return shapes.TaskCreated(p.rev, v) })
	}
}

func (p *published) addParams(union, envelopeDef string) {
	for _, def := range p.variants(union) {
		method, schema, envelope := p.method(def), p.compile(def), p.compile(envelopeDef)
		valid := func(v object) bool {
			message := merged(v, object{"jsonrpc": "2.0", "id": 1.0, "method": method})
			return envelope.Validate(message) == nil && schema.Validate(message) == nil
		}
		flaws := func(v object) []shapes.Flaw {
			params, _ := v["params"].(object)
			flaws, defined := shapes.Params(p.rev, method, params)
			Expect(defined).To(BeTrue(), method)
			return flaws
		}
		samples := p.samples(object{"properties": object{"params": dig(p.defs, def, "properties", "params")}}, "")
		p.subjects[method] = subject{def: def, samples: samples, valid: valid, flaws: flaws}
	}
}

func (p *published) addErrors() {
	for def := range p.defs {
		parts, _ := dig(p.defs, def, "properties", "error", "allOf").([]any)
		for _, part := range parts {
			data := dig(part, "properties", "data")
			if data == nil {
				continue
			}
			code, schema := dig(part, "properties", "code", "const").(float64), p.compile(def)
			valid := func(v object) bool {
				return schema.Validate(object{"jsonrpc": "2.0", "error": merged(v, object{"code": code, "message": ""})}) == nil
			}
			flaws := func(v object) []shapes.Flaw { return shapes.ErrorData(p.rev, int(code), v["data"]) }
			samples := p.samples(object{"properties": object{"data": data}}, "")
			p.subjects[def] = subject{def: def, samples: samples, valid: valid, flaws: flaws}
		}
	}
}

// sampleText holds valid strings, by format or else by member name.
var sampleText = map[string]string{
	"uri": "https://example.com/a", "uri-template": "file:///{path}", "byte": "aGk=", "mimeType": "image/png",
	"lastModified": "2025-01-12T15:00:58Z", "createdAt": "2025-01-12T15:00:58Z", "lastUpdatedAt": "2025-01-12T15:00:58Z",
}

// samples makes valid values that between them have every member, variant and enum value of a schema.
// Since the schema drives it, a member that the shapes forgot is still tried.
func (p *published) samples(node any, member string) (out []any) {
	schema, _ := node.(object)
	if ref, ok := schema["$ref"].(string); ok {
		if path.Base(ref) == "JSONValue" { // recursive
			return []any{"text"}
		}
		return p.samples(p.defs[path.Base(ref)], member)
	}
	if value, ok := schema["const"]; ok {
		return []any{value}
	}
	if values, ok := schema["enum"].([]any); ok {
		return values
	}
	if variants, ok := schema["anyOf"].([]any); ok {
		for _, variant := range variants {
			out = append(out, p.samples(variant, member)...)
		}
		return out
	}
	if parts, ok := schema["allOf"].([]any); ok {
		for _, sample := range p.samples(parts[1], member) {
			out = append(out, merged(p.samples(parts[0], member)[0].(object), sample.(object)))
		}
		return out
	}
	if types, ok := schema["type"].([]any); ok {
		return p.samples(object{"type": types[0]}, member)
	}
	switch schema["type"] {
	case "string":
		format, _ := schema["format"].(string)
		for _, key := range []string{format, member} {
			if text, ok := sampleText[key]; ok {
				return []any{text}
			}
		}
		return []any{"text"}
	case "integer", "number":
		return []any{1.0}
	case "boolean":
		return []any{true}
	case "array":
		for _, item := range p.samples(schema["items"], member) {
			out = append(out, []any{item})
		}
		return out
	}
	return p.objectSamples(schema)
}

func (p *published) objectSamples(schema object) []any {
	members := object{}
	if properties, ok := schema["properties"].(object); ok {
		members = maps.Clone(properties)
	}
	if other, _ := schema["additionalProperties"].(object); len(other) > 0 {
		members["com.example/other"] = other
	}
	choices, count := map[string][]any{}, 1
	for name, member := range members {
		choices[name] = p.samples(member, name)
		count = max(count, len(choices[name]))
	}
	out := make([]any, count)
	for i := range out {
		sample := object{}
		for name, values := range choices {
			sample[name] = values[i%len(values)]
		}
		out[i] = sample
	}
	return out
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
