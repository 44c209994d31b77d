package faults

import (
	"crypto/rand"
	mathrand "math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

func pagingFaults() []Fault {
	return []Fault{
		{"cursor-invalid-ignored", "cursor-invalid-error", anywhere,
			"Answers a cursor that it did not issue with an empty page of prompts.",
			insteadOfError(promptList.laterPage, protocol.CodeInvalidParams, func(c server.Call) { c.Succeed(object{"prompts": []any{}}) })},

		{"cursor-never-valid", "cursor-stable", anywhere,
			"Refuses a cursor of " + templateList.method + " the first time that it comes, and every time after.",
			failing(templateList.laterPage, server.InvalidParams("The cursor has expired"))},
		{"cursor-single-use", "cursor-stable", anywhere,
			"Refuses a cursor of " + templateList.method + " the second time that it comes.",
			templateList.atUsedCursor(func(c server.Call) { c.Fail(server.InvalidParams("The cursor has expired")) })},
		{"cursor-as-iterator", "cursor-stable", anywhere,
			"Answers a cursor of " + templateList.method + " with an empty page the second time that it comes.",
			templateList.atUsedCursor(func(c server.Call) { c.Succeed(object{templateList.key: []any{}}) })},

		{"cursor-never-advances", "paging-ends", anywhere,
			"Puts the cursor that it was given on the last page of prompts.",
			editingResult(promptList.laterPage, func(c server.Call, result object) { result["nextCursor"] = jsonmatch.Lookup(c.Params, "cursor") })},
		{"cursor-empty-at-end", "paging-ends", anywhere,
			`Ends the list of prompts with "nextCursor": "", and takes that cursor for none.`,
			both(setting(promptList.laterPage, "", "result", "nextCursor"), misreading(calls(promptList.method), func(c *server.Call) {
				if string(jsonmatch.Lookup(c.Params, "cursor")) == `""` {
					setParam(c, "cursor", nil)
				}
			}))},

		{"pages-overlap", "list-entries-unique", anywhere,
			"Starts the second page of prompts with the last entry of the first.",
			withServer(func(s *server.Server) mutator {
				return promptList.prepending(promptList.laterPage, func() any {
					all := s.Content.Load().Prompts
					return all[min(s.Options.PageSize, len(all))-1].Prompt
				})
			})},

		{"list-per-connection", "list-same-for-all", onStdio.from(protocol.Rev20260728),
			"Lists a scratch resource that each connection has to itself.",
			withServer(func(*server.Server) mutator { return listingScratch(sync.OnceValue(rand.Text)) })},
		{"list-per-request", "list-same-for-all", inModern,
			"Makes a new scratch resource whenever its resources are listed, and declares no listChanged.",
			both(listingScratch(rand.Text), undeclaring("resources", "listChanged"))},

		{"list-first-session-only", "list-later-session", onWeb.legacy(),
			"Answers " + templateList.method + " with -32601 in every session but the first to ask.",
			failing(templateList.inLaterSession(), server.MethodNotFound(templateList.method))},
		{"list-grows-with-sessions", "list-later-session", onWeb.legacy(),
			"Lists a prompt twice in every session but the first to ask.",
			withServer(func(s *server.Server) mutator {
				later := promptList.inLaterSession()
				return promptList.prepending(func(c server.Call) bool { return later(c) && !promptList.laterPage(c) }, func() any { return s.Content.Load().Prompts[0].Prompt })
			})},
		{"schema-spoilt-by-first-session", "list-later-session", onWeb.legacy(),
			`Gives a tool a "minProperties" that is no number in every session but the first to ask.`,
			setting(toolList.inLaterSession(), "none", "result", "tools", "inputSchema", "minProperties")},
		{"prompt-named-per-process", "list-later-session", onStdio.legacy(),
			"Gives a prompt another name in each process.",
			withServer(func(*server.Server) mutator {
				name := "prompt-" + rand.Text()
				return promptList.prepending(promptList.laterPage, func() any { return object{"name": name} })
			})},

		{"tools-shuffled", "tools-order-stable", inModern,
			"Lists its tools on one page, in the order of a hash table.",
			both(func(s *server.Server) { s.Options.PageSize = 100 }, editingResult(calls(protocol.MethodListTools), func(_ server.Call, result object) {
				tools, _ := result["tools"].([]any)
				mathrand.Shuffle(len(tools), func(i, j int) { tools[i], tools[j] = tools[j], tools[i] })
			}))},
	}
}

// atUsedCursor calls instead for a cursor that has brought a page before.
func (l list) atUsedCursor(instead server.Handler) mutator {
	return withServer(func(*server.Server) mutator {
		var used sync.Map
		return both(
			editingResult(l.laterPage, func(c server.Call, _ object) { used.Store(wire.Text(jsonmatch.Lookup(c.Params, "cursor")), true) }),
			intercept(func(c server.Call) bool {
				_, before := used.Load(wire.Text(jsonmatch.Lookup(c.Params, "cursor")))
				return before && l.laterPage(c)
			}, func(c server.Call, _ server.Handler) { instead(c) }))
	})
}

func (l list) prepending(when callFilter, entry func() any) mutator {
	return editingResult(when, func(_ server.Call, result object) {
		entries, _ := result[l.key].([]any)
		result[l.key] = append([]any{entry()}, entries...)
	})
}

// listingScratch puts a resource on the first page. A template makes it readable.
func listingScratch(name func() string) mutator {
	firstPage := func(c server.Call) bool { return c.Method == resourceList.method && !resourceList.laterPage(c) }
	return resourceList.prepending(firstPage, func() any { return object{"name": "scratch", "uri": "fake://echo/" + name()} })
}

func cachingFaults() []Fault {
	return []Fault{
		{"cache-ttl-missing", "cache-hints-present", inModern,
			"Leaves ttlMs out of every result.",
			removing(anyCall, "result", "ttlMs")},
		{"cache-ttl-negative", "cache-hints-present", inModern,
			`Sends "ttlMs": -1 with the contents of a resource.`,
			setting(calls(protocol.MethodReadResource), -1, "result", "ttlMs")},
		{"cache-scope-empty", "cache-hints-present", inModern,
			`Sends "cacheScope": "", but not on the first page of tools.`,
			setting(toolList.laterPage, "", "result", "cacheScope")},

		{"cache-scope-per-page", "cache-scope-consistent", inModern,
			"Marks the first page of tools public, and the others private.",
			setting(toolList.laterPage, "private", "result", "cacheScope")},
	}
}

func (l list) inLaterSession() callFilter {
	var first atomic.Pointer[server.Session]
	return func(c server.Call) bool {
		if c.Method != l.method || c.Revision.Modern() {
			return false
		}
		first.CompareAndSwap(nil, c.Session)
		return first.Load() != c.Session
	}
}
