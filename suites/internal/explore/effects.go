package explore

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/snapshot"
)

const (
	maxObservers = 48
	// maxScans is how many observers that have changed are looked into.
	maxScans = 6
	// SteadyReads is how often a read has to show the same, before and after a change. A coin does that once in 500 times.
	SteadyReads = 5
	// bookkeepers is how many operations may change one place before it is taken for a log of the calls.
	bookkeepers = 3
)

// observer is a read by which a change would show.
type observer struct {
	*call
	last  snapshot.Snapshot
	noise snapshot.Noise
	// settles is set if its first reply was unlike the later ones, as when it has changed something itself.
	settles bool
	// outwaited is set once a second has passed between two reads, which gives its clocks away.
	outwaited bool
}

// observe makes the base of a reader an observer.
func (e *explorer) observe(op *operation) {
	known := slices.ContainsFunc(e.observers, func(o *observer) bool { return o.op == op && sameArguments(o.arguments, op.base) })
	if known || op.writes || op.method == protocol.MethodGetPrompt || op.isSurelySlow() || !op.works() || len(e.observers) == maxObservers || e.effectsChecked {
		return
	}
	if op.input == nil && len(e.observers) >= observedResources || e.pool.Revision < protocol.Rev20250326 || !e.hasTools {
		return
	}
	o := &observer{call: &call{op: op, arguments: op.base, kind: Again}, noise: snapshot.Noise{}}
	first := e.latestSnapshot(op)
	again := e.send(o.call)
	if again.status != succeeded || again.asked || op.latency > 2*quick { // a first call may have had to warm up
		return
	}
	if o.last = snapshot.Of(again.reply); first == nil || o.noise.Changes(first, o.last) != nil {
		third := snapshot.Of(e.send(o.call).reply)
		o.noise.Learn(o.last, third)
		o.last, o.settles = third, first != nil && o.noise.Changes(first, third) != nil
	}
	e.observers = append(e.observers, o)
}

// latestSnapshot returns what the base has just shown, if that was the last call.
func (e *explorer) latestSnapshot(op *operation) snapshot.Snapshot {
	if e.latest.call == nil || e.latest.op != op || !sameArguments(e.latest.arguments, op.base) {
		return nil
	}
	return snapshot.Of(e.latest.reply)
}

// look reads an observer, and returns the places that have changed since its last look.
func (o *observer) look(l *link) []string {
	before := o.last
	o.last = snapshot.Of(l.send(o.call, l.e.patience(o.op)).reply)
	if before == nil {
		return nil
	}
	return o.noise.Changes(before, o.last)
}

// steady reads an observer a few times with nothing between, and takes what changes for noise.
func (o *observer) steady(l *link, reads int) {
	for range reads {
		for _, place := range o.look(l) {
			o.noise[place] = true
		}
	}
}

// changed returns the observers that show something else than before, and not by themselves.
func (e *explorer) changed(l *link, observers []*observer) (changed []*observer) {
	places := map[*observer][]string{}
	for _, o := range observers {
		if places[o] = o.look(l); places[o] != nil {
			o.steady(l, 2)
		}
	}
	remains := func(o *observer) bool {
		return slices.ContainsFunc(places[o], func(place string) bool { return !o.noise[place] })
	}
	for _, o := range observers {
		if remains(o) && !o.outwaited {
			o.look(l)
			probe.Pause(e.ctx, 1100*time.Millisecond)
			o.steady(l, 1)
			o.outwaited = true
		}
		if remains(o) && len(changed) < maxScans {
			changed = append(changed, o)
		}
	}
	return changed
}

// isSafe holds for an operation that can be called again without ending the link.
func (op *operation) isSafe() bool { return op.setbacks < maxSetbacks }

// checkReadOnly looks whether anything has changed while only readers were called, and if so by which of them.
func (e *explorer) checkReadOnly() {
	e.effectsChecked = true
	observers := slices.DeleteFunc(slices.Clone(e.observers), func(o *observer) bool { return !o.op.isSafe() })
	var calls, reserves []*call
	for _, op := range e.operations {
		if op.isTool() && !op.writes && op.isSafe() {
			calls, reserves = append(calls, op.successes...), append(reserves, op.reserves[:min(1, len(op.reserves))]...)
		}
	}
	l := e.link()
	if e.Watched = len(observers); l == nil || len(observers) < 2 && !slices.ContainsFunc(calls, func(c *call) bool { return len(observers) > 0 && c.op != observers[0].op }) {
		e.Watched = 0
		return
	}
	e.timed(func() {
		settled, plain := partition(observers, func(o *observer) bool { return o.settles })
		if e.links > 1 || settled != nil && e.pool.CanRestart() {
			// The first looks were at another process, or may have come after the change.
			if l = e.fresh(true); l == nil {
				return
			}
			defer l.discard()
			for _, o := range slices.Concat(plain, settled) {
				o.look(l)
			}
			for _, c := range calls {
				l.send(c, e.patience(c.op))
			}
		}
		for _, o := range e.changed(l, observers) {
			e.scan(o, slices.Concat(calls, reserves))
		}
	})
}

// scan sends each call to a fresh server, with a look at one observer behind it.
func (e *explorer) scan(o *observer, calls []*call) {
	l := e.fresh(true)
	if l == nil {
		return
	}
	defer l.discard()
	var culprits []*call
	changers, changes := map[string]int{}, map[*call][]string{}
	o.look(l)
	for _, c := range calls {
		if c.op == o.op || slices.ContainsFunc(culprits, func(other *call) bool { return other.op == c.op }) {
			continue
		}
		l.bind(c) // whatever it has to send is not what is looked at
		if l.sent[len(l.sent)-1] != o.call {
			o.look(l)
		}
		if sent := l.send(c, e.patience(c.op)); sent.status == lost || sent.status == silent {
			break
		}
		if changes[c] = o.look(l); changes[c] != nil {
			culprits = append(culprits, c)
		}
		for _, place := range changes[c] {
			changers[place]++
		}
	}
	for place, count := range changers {
		o.noise[place] = o.noise[place] || count >= bookkeepers
	}
	l.client.Close()
	for _, c := range culprits {
		if !slices.ContainsFunc(changes[c], func(place string) bool { return !o.noise[place] }) {
			continue
		}
		// On a server that keeps its data, what happens only once takes a value that has not been used.
		for _, candidate := range slices.Concat([]*call{c}, c.op.reserves[min(1, len(c.op.reserves)):]) {
			e.confirmChange(NotReadOnly, candidate, o)
		}
	}
}

// checkIdempotent calls each tool that says so twice in a row, and looks for a change by the second call.
func (e *explorer) checkIdempotent(writers []*operation) {
	const mostInputs = 8
	for _, op := range writers {
		if !op.Hints("idempotentHint") || !op.isSafe() || !e.inventory.MayCall(op.Object) && op.given == nil || op.successes == nil {
			continue
		}
		e.timed(func() {
			for _, c := range variedAmong(op.successes, mostInputs) {
				l, observers := e.link(), e.observersOf(c)
				if l == nil || observers == nil || op.examined[symptomID{kind: NotIdempotent}] || e.send(c).status != succeeded || l != e.main {
					continue
				}
				for _, o := range observers {
					o.look(l)
				}
				if e.send(c); l != e.main {
					continue
				}
				op.ComparedAgain = true
				for _, o := range e.changed(l, observers) {
					e.confirmChange(NotIdempotent, c, o)
				}
			}
		})
	}
}

// variedAmong takes one call of each kind before a second of any.
func variedAmong(calls []*call, most int) []*call {
	turns, seen := map[*call]int{}, map[string]int{}
	for _, c := range calls {
		turns[c] = seen[string(c.kind)]
		seen[string(c.kind)]++
	}
	varied := slices.SortedStableFunc(slices.Values(calls), func(a, b *call) int { return turns[a] - turns[b] })
	return varied[:min(len(varied), most)]
}

// observersOf returns the observers, with each that knows one of a call's real values asking for that value.
// Those that change something themselves are left out.
func (e *explorer) observersOf(c *call) (observers []*observer) {
	for _, o := range e.observers {
		if !o.op.isSafe() || o.op.examined[symptomID{kind: NotReadOnly}] {
			continue
		}
		given := o.arguments
		for _, live := range o.op.live {
			mapLeaves(c.arguments, "", func(_ string, leaf any) any {
				if _, present := live.slot.Get(given); present && live.group.Has(leaf) && o.op.input.Accepts(live.slot.With(given, leaf)) {
					given = live.slot.With(given, leaf)
				}
				return leaf
			})
		}
		if !sameArguments(given, o.arguments) {
			o = &observer{call: &call{op: o.op, arguments: given, kind: Again}, noise: o.noise, outwaited: o.outwaited}
		}
		observers = append(observers, o)
	}
	return observers
}

// confirmChange reports a call if it moves an observer from one steady state to another, on a fresh server.
func (e *explorer) confirmChange(kind Kind, c *call, o *observer) {
	id := symptomID{kind: kind}
	if c.op.examined[id] {
		return
	}
	var proof *link
	var found Symptom
	var evidence []traffic.Evidence
	shows := func(c *call) bool {
		l := e.fresh(true)
		if l == nil || e.confirming > confirmTime {
			return false
		}
		defer l.discard()
		if l.bind(c); kind == NotIdempotent {
			l.send(c, e.patience(c.op))
		}
		seen := &observer{call: o.call, noise: maps.Clone(o.noise)}
		seen.steady(l, SteadyReads)
		before, exchanges := seen.last, []traffic.Evidence{l.latest}
		if l.send(c, e.patience(c.op)).reply.Response == nil {
			return false
		}
		exchanges, seen.last = append(exchanges, l.latest), nil
		seen.steady(l, SteadyReads)
		changes := seen.noise.Changes(before, seen.last)
		if changes == nil {
			return false
		}
		proof, evidence = l, slices.Concat(exchanges, []traffic.Evidence{l.latest})
		found = Symptom{kind, flaw.Unstable, fmt.Sprintf("a change in what the %s shows, at %s", o.op.Subject, changes[0])}
		return true
	}
	if !shows(c) {
		return
	}
	c.op.examined[id] = true
	c = e.shrink(c, costlyShrinks/2, shows)
	e.reportChange(found, proof, c, o.call, evidence)
}
