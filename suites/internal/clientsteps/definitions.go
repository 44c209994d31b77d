package clientsteps

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Registry returns the steps of the client features.
var Registry = sync.OnceValue(func() *scenario.Registry[*World] { return scenario.NewRegistry(definitions()...) })

func definitions() []definition {
	return slices.Concat(
		scriptSteps(), connectionSteps(), callSteps(), outcomeSteps(), wireSteps(),
		notificationSteps(), samplingSteps(), inputSteps(), authorizationSteps(), routineSteps(),
		[]definition{needs(hasClient, acts(closingPhrase, do((*World).nothingLeftOver)))},
	)
}

type (
	definition = scenario.Definition[*World]
	binder     = func(*scenario.Written) (func(*World) error, error)
)

// What steps need of earlier ones.
const (
	hasClient   scenario.Fact = `a client: put "the client connects" or a call ahead of it`
	hasCalled   scenario.Fact = `the outcome of a call: put "the client connects" or "the caller …" ahead of it`
	hasRun      scenario.Fact = `a routine: put "the client goes through its routine" ahead of it`
	hasScript   scenario.Fact = `a script to go on with: put 'on "METHOD" the server …' ahead of it`
	hasIssuer   scenario.Fact = `an issuer: put "the server takes only tokens of the issuer …" ahead of it`
	hasListener scenario.Fact = `a listener: put "the host listens for …" ahead of it`
	hasModel    scenario.Fact = `a model: put "the host has a model that says …" ahead of it`
	hasApprover scenario.Fact = `a request approver: put "the host approves each request" or the like ahead of it`
	hasUser     scenario.Fact = `a user: put "the user answers each form with …" or "the user agrees to open each URL" ahead of it`
)

func needs(fact scenario.Fact, d definition) definition {
	d.Needs = append(d.Needs, fact)
	return d
}

func gives(fact scenario.Fact, d definition) definition {
	d.Gives = append(d.Gives, fact)
	return d
}

// acts defines a step that changes the world.
func acts(phrase string, bind binder) definition { return definition{Phrase: phrase, Bind: bind} }

// calls defines a step that connects if need be, and leaves an outcome.
func calls(phrase string, bind binder) definition {
	return gives(hasClient, gives(hasCalled, acts(phrase, bind)))
}

// checks defines a step that only looks at what has happened.
func checks(phrase string, bind binder) definition {
	return needs(hasClient, definition{Phrase: phrase, Kind: scenario.Check, Bind: bind})
}

// awaits defines a step that waits for something to happen. It is no scenario.Check, because
// behind a failed step it would most likely wait out the whole timeout.
func awaits(phrase string, bind binder) definition { return needs(hasClient, acts(phrase, bind)) }

// A reader turns the ith argument of a step into a value.
type reader[T any] func(w *scenario.Written, i int) (T, error)

func do(run func(*World) error) binder { return scenario.Do(run) }

func do1[A any](readA reader[A], run func(*World, A) error) binder {
	return func(written *scenario.Written) (func(*World) error, error) {
		a, err := readA(written, 0)
		return func(w *World) error { return run(w, a) }, err
	}
}

func do2[A, B any](readA reader[A], readB reader[B], run func(*World, A, B) error) binder {
	return func(written *scenario.Written) (func(*World) error, error) {
		b, err := readB(written, 1)
		if err != nil {
			return nil, err
		}
		return do1(readA, func(w *World, a A) error { return run(w, a, b) })(written)
	}
}

// set, set1 and set2 are do, do1 and do2 for what cannot fail.
func set(change func(*World)) binder {
	return do(func(w *World) error { change(w); return nil })
}

func set1[A any](readA reader[A], change func(*World, A)) binder {
	return do1(readA, func(w *World, a A) error { change(w, a); return nil })
}

func set2[A, B any](readA reader[A], readB reader[B], change func(*World, A, B)) binder {
	return do2(readA, readB, func(w *World, a A, b B) error { change(w, a, b); return nil })
}

func asText(w *scenario.Written, i int) (string, error) { return w.Arg(i), nil }

func asInt(w *scenario.Written, i int) (int, error) { return w.Int(i), nil }

func asJSON(w *scenario.Written, i int) (jsontext.Value, error) {
	return scenario.ReadJSON(w.Args[i], w.Variables)
}

// as reads JSON into a T.
func as[T any](w *scenario.Written, i int) (value T, err error) {
	text, err := asJSON(w, i)
	if err == nil {
		err = protocol.Unmarshal(text, &value)
	}
	return value, err
}

type header struct{ name, value string }

func (h header) String() string { return h.name + ": " + h.value }

func asHeader(w *scenario.Written, i int) (header, error) {
	name, value, found := strings.Cut(w.Arg(i), ": ")
	if !found {
		return header{}, fmt.Errorf(`write the header %q as "Name: value"`, name)
	}
	return header{name, value}, nil
}
