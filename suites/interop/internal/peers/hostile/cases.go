package main

import (
	"compress/gzip"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const forever = time.Hour

var startCases = map[string]func(){
	"never-reads": func() { time.Sleep(forever) },
	"ignores-sigterm": func() {
		signal.Ignore(syscall.SIGTERM)
		afterInput.Add(1)
		go time.Sleep(forever) // the runtime ends a program in which nothing can wake
	},
	"grandchild": func() {
		child := exec.Command(os.Args[0], "-case", "never-reads")
		child.Stdout, child.Stderr = os.Stdout, os.Stderr
		if err := child.Start(); err != nil {
			log.Fatal(err)
		}
	},
}

// A requestCase reports whether it has taken the request over.
type requestCase func(request) bool

var requestCases = map[string]requestCase{
	"never-answers":  when(always, silence),
	"stops-halfway":  when(after(12), silence),
	"stops-at-calls": when(from(request.callsWork), silence),
	"stops-reading":  when(after(1), func(request) { time.Sleep(forever) }),
	"dies-halfway":   when(after(12), func(request) { os.Exit(1) }),
	"drips":          when(always, drip),
	"drips-later":    when(after(1), drip),

	"endless-message":       when(always, endlessMessage),
	"endless-message-later": when(after(1), endlessMessage),
	"endless-comments":      when(after(1), func(r request) { r.stream(": still working\n\n") }),
	"notification-flood": when(after(1), func(r request) {
		r.stream(r.frame(`{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"again"}}`))
	}),
	"request-flood": when(after(1), func(r request) { r.stream(r.frame(`{"jsonrpc":"2.0","id":"again","method":"ping"}`)) }),
	"endless-pages": when(lists, func(r request) {
		page, _ := strconv.Atoi(r.Params.Cursor)
		r.write(r.result(fmt.Sprintf(`"tools":[{"name":"t%d","inputSchema":{"type":"object"}}],"nextCursor":"%d"`, page, page+1)))
	}),
	"endless-redirects": when(always, func(r request) {
		http.Redirect(r.web, r.head, r.head.URL.Path+"/again", http.StatusTemporaryRedirect)
	}),
	"endless-rounds": when(request.callsWork, func(r request) {
		r.write(r.response(`"result":{"resultType":"input_required","requestState":"again"}`))
	}),
	"gzip-bomb": when(after(1), func(r request) {
		r.web.Header().Set("Content-Encoding", "gzip")
		r.out = gzip.NewWriter(r.web)
		endlessMessage(r)
	}),
	"deep-nesting": when(lists, func(r request) {
		r.write(r.result(`"tools":` + strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000)))
	}),
	"many-values": when(lists, func(r request) {
		r.write(r.result(`"tools":[` + strings.Repeat("{},", 10_000_000) + `{}]`))
	}),

	"cyclic-refs":      listing(`{"type":"object","$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/b"},"b":{"allOf":[{"$ref":"#/$defs/a"}]}}}`),
	"exponential-refs": listing(exponentialSchema()),
	"runaway-pattern":  listing(`{"type":"object","properties":{"text":{"type":"string","pattern":"^(?=a)(a+)+$"}}}`),

	// This one is legal, and has to work.
	"large-result": when(request.callsWork, func(r request) {
		r.write(r.result(`"structuredContent":{},"content":[{"type":"text","text":"` + strings.Repeat("a,b\\n", 16<<20/5) + `"}]`))
	}),
}

func when(applies func(request) bool, act func(request)) requestCase {
	return func(r request) bool {
		if !applies(r) {
			return false
		}
		act(r)
		return true
	}
}

func always(request) bool  { return true }
func lists(r request) bool { return r.Method == "tools/list" }

// after holds once so many requests have been served.
func after(count int64) func(request) bool {
	var seen atomic.Int64
	return func(request) bool { return seen.Add(1) > count }
}

// from holds for the first request that fits, and all later ones.
func from(first func(request) bool) func(request) bool {
	var begun atomic.Bool
	return func(r request) bool {
		if first(r) {
			begun.Store(true)
		}
		return begun.Load()
	}
}

func listing(schema string) requestCase {
	return when(lists, func(r request) { r.write(r.result(`"tools":[` + tool("work", schema) + `]`)) })
}

func exponentialSchema() string {
	const levels = 60
	var defs strings.Builder
	for i := range levels {
		fmt.Fprintf(&defs, `"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"anyOf":[{"$ref":"#/$defs/d%[2]d"}]}]},`, i, i+1)
	}
	return fmt.Sprintf(`{"type":"object","$ref":"#/$defs/d0","$defs":{%s"d%d":{"type":"object"}}}`, &defs, levels)
}

func silence(r request) {
	if r.head != nil {
		<-r.head.Context().Done()
	}
}

func drip(r request) {
	for _, character := range r.correctResponse() {
		if !r.write(string(character)) {
			return
		}
		if r.web != nil {
			_ = http.NewResponseController(r.web).Flush()
		}
		time.Sleep(time.Second)
	}
}

func endlessMessage(r request) {
	r.write(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"text":"`, r.ID))
	r.repeat("x")
}

func (r request) frame(message string) string {
	if r.web != nil {
		return "data: " + message + "\n\n"
	}
	return message + "\n"
}

func (r request) stream(text string) {
	if r.web != nil {
		r.web.Header().Set("Content-Type", "text/event-stream")
	}
	r.repeat(text)
}

func (r request) repeat(text string) {
	piece := strings.Repeat(text, 32<<10/len(text))
	for present := true; present; {
		present = r.write(piece)
	}
}
