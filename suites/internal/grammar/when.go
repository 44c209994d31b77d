package grammar

import (
	"errors"
	"maps"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// ArgumentsVariable is the name by which "for each" knows the arguments that the run has made up.
const ArgumentsVariable = "arguments"

// When reads the text behind "the client sends": a request, and then variations and "for each" in any order.
func (l *Language) When(w *scenario.Written, text string) (func(*judge.Case) error, error) {
	standIns := jsonmatch.Variables{}
	if _, each, found := strings.Cut(text, " for each "); found {
		if selector, ok := l.newParser(w, each).subject(); ok {
			standIns[selector.Variable], standIns[ArgumentsVariable] = jsonmatch.StandIn, jsonmatch.StandIn
		}
	}
	request, sending, err := l.readWhen(w, text, standIns)
	sending.VaryWith = func(variables jsonmatch.Variables, r *probe.Request) error {
		_, own, err := l.readWhen(w, text, variables)
		if err == nil {
			own.Vary(r)
		}
		return err
	}
	return func(c *judge.Case) error { return request.Send(c, sending) }, err
}

func (l *Language) readWhen(w *scenario.Written, text string, more jsonmatch.Variables) (request Request, s Sending, _ error) {
	p := l.newParser(w, text)
	p.variables = maps.Clone(more)
	for name, value := range w.Variables {
		if _, shadowed := more[name]; !shadowed {
			p.variables[name] = value
		}
	}
	var changes []func(*probe.Request)
	request, args, ok := p.requests.expect(p)
	for ok && p.rest != "" {
		if !p.accept(" and ") && !p.accept(", ") && !p.accept(" ") {
			break
		}
		if p.accept("for each ") {
			s.Each, ok = p.forEach(request)
			continue
		}
		var change func(*probe.Request)
		change, ok = p.variation()
		changes = append(changes, change)
	}
	s.Args, s.Vary = args, func(r *probe.Request) {
		for _, change := range changes {
			change(r)
		}
	}
	return request, s, p.finish(ok)
}

func (p *parser) forEach(request Request) (*Selector, bool) {
	selector, ok := p.selector()
	if ok && (!request.TakesEach || selector.Variable == "") {
		p.refuse(errors.New(`"for each" follows a method in quotes, and names a tool, a prompt, a resource, a template or a task`))
	}
	p.written.Include(forEach.Phrase, forEach.Traits)
	return &selector, ok
}

func (p *parser) variation() (func(*probe.Request), bool) {
	variation, args, ok := p.variations.expect(p)
	if !ok {
		return nil, false
	}
	change, err := variation.Build(args)
	p.refuse(err)
	return func(r *probe.Request) {
		change(r)
		r.Negative = r.Negative || !variation.Legal
	}, true
}

var forEach = Term{
	Phrase: "for each {subject}",
	Help:   "Sends one request for each, with ${tool}, ${prompt}, ${resource}, ${template} or ${task} and ${arguments} in its variations. Only tools that the run may call are called.",
	Traits: scenario.Traits{Phase: scenario.Working},
}
