package explore

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// The end of a process and a print do not say which call they belong to, and may come many calls later.
var (
	ends   = Symptom{Kind: Ends, Key: flaw.NoReply}
	prints = Symptom{Kind: Prints, Key: flaw.Unexpected}
)

// maxSteps is the longest sequence that is still taken for an explanation.
const maxSteps = 8

// lookIntoLoss reports whether a call that has lost its connection is itself to blame.
func (e *explorer) lookIntoLoss(c *call, o *outcome) (blamed bool) {
	l := e.main
	ending := e.pool.EndingOf(e.ctx, l.client, conns.LateDeath/10)
	if ending == "" {
		if l.client.Lost() {
			e.drop()
		}
		o.symptom = Symptom{Drops, flaw.NoReply, o.reply.String()}
		e.suspect(suspect{c, *o, l.sent})
		return true
	}
	if o.symptom = ends; c.op.examined[ends.id()] {
		c.op.setbacks++
		e.drop()
		return true
	}
	e.main = nil
	return e.lookIntoEnd(l, ending) == c.op
}

// lookIntoEnd returns the operation that has ended the server behind a link, if it can tell.
func (e *explorer) lookIntoEnd(l *link, ending string) (culprit *operation) {
	defer l.discard()
	if l.client.Close(); !e.pool.CanRestart() {
		e.blameUnconfirmed(l, ending)
		return nil
	}
	e.timed(func() {
		t := e.newTrial(ends)
		defer t.close()
		calls := t.withoutBystanders(t.isolate(l.sent))
		if t.proof == nil {
			e.Notes = append(e.Notes, "a process ended on valid requests "+ending+", and not again when they were repeated")
			return
		}
		if len(calls) > maxSteps { // the passive rules say that much of the request that was lost
			e.pool.Server.Note(t.proof.latest, probe.ErrLost.Error()+" after many valid requests "+t.proof.ending)
			e.pool.Server.Note(t.proof.latest, traffic.Confirmed)
			e.stop("the server ends after many valid requests")
			return
		}
		t.shrinkLast(calls, costlyShrinks)
		p, how := t.proof, conns.AlsoAlone
		if culprit = p.sent[len(p.sent)-1].op; len(calls) > 1 {
			how = "behind the other calls of its scenario "
		}
		if culprit.examined[ends.id()] = true; p.status != lost {
			culprit.setbacks = maxSetbacks // it would keep ending the process under other operations
		}
		culprit.setbacks++
		e.pool.Server.Note(p.latest, traffic.Fatal+how+p.ending)
		e.pool.Server.Note(p.latest, traffic.Confirmed)
		e.report(ends, p.link)
	})
	return culprit
}

// isolate returns the fewest calls of a history that show the symptom, or nil.
func (t *trial) isolate(history []*call) []*call {
	history = slices.DeleteFunc(slices.Clone(history), func(c *call) bool { return c.op.examined[t.want.id()] })
	if len(history) == 0 {
		return nil
	}
	last := history[len(history)-1]
	if t.shows(last) {
		return []*call{last}
	}
	if t.rebinds = true; !t.shows(history...) {
		if t.watch = conns.LateDeath; t.want.Kind != Ends || !t.shows(history...) {
			return nil
		}
	}
	// The calls that were not reached are innocent. Of the rest, whole operations go first, the latest first.
	reached := t.proof.sent
	if t.want.Kind == Ends && t.proof.status == lost {
		t.watch = max(t.watch, conns.LateDeath/3)
	}
	var recent []*operation
	for _, c := range slices.Backward(reached) {
		if len(recent) < 2 && !slices.Contains(recent, c.op) {
			recent = append(recent, c.op)
			if own := slices.DeleteFunc(slices.Clone(reached), func(other *call) bool { return other.op != c.op }); t.shows(own...) {
				return t.minimize(own, 0)
			}
		}
	}
	return t.minimize(reached, 0)
}

// withoutBystanders drops the last calls, for as long as all that they did was to pass the time until the end.
func (t *trial) withoutBystanders(calls []*call) []*call {
	for ; len(calls) > 1 && len(calls) <= maxSteps; calls = calls[:len(calls)-1] {
		watch := t.watch
		if t.watch, t.left = conns.LateDeath, t.left+1; !t.shows(calls[:len(calls)-1]...) {
			t.watch = watch
			break
		}
	}
	return calls
}

// blameUnconfirmed names the call that a server has gone with, where it cannot be started again.
// One that was answered just before may be the cause, so the scenario has those too.
func (e *explorer) blameUnconfirmed(l *link, ending string) {
	const before = 3
	defer e.stop("the server no longer accepts connections; with --start, a run starts it again and goes on")
	culprit, exchange := len(l.sent)-1, l.latest
	e.pool.Server.Log.Inspect(func() {
		if exchange != nil && exchange.WasRefusedConnection() {
			culprit, exchange = culprit-1, l.previous
		}
	})
	if exchange == nil || culprit < 0 {
		return
	}
	e.pool.Server.Note(exchange, traffic.Fatal+"most likely: it was the last to arrive "+ending+". A crash that comes late may be that of "+
		strings.Join(latestSubjects(l.sent[:culprit+1]), " or ")+"; with --start, a run finds out")
	e.pool.Server.Note(exchange, traffic.Confirmed)
	e.report(ends, &link{e: e, sent: l.sent[max(0, culprit-before) : culprit+1], latest: exchange})
}

// latestSubjects names the operations of the last calls, the latest first.
func latestSubjects(history []*call) (subjects []string) {
	const calls, most = 100, 4
	for _, c := range slices.Backward(history[max(0, len(history)-calls):]) {
		if subject := "the " + c.op.Subject; len(subjects) < most && !slices.Contains(subjects, subject) {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}

// giveUpOn is blameUnconfirmed for a server that has stopped answering.
func (e *explorer) giveUpOn(l *link) {
	e.pool.Server.Note(l.latest, probe.ErrTimeout.Error()+", and none to any request since")
	e.pool.Server.Note(l.latest, traffic.Confirmed)
	c := l.sent[len(l.sent)-1]
	e.stop("the server has stopped answering at a call of the " + c.op.Subject + "; with --start, a run starts it again and goes on")
}

// lookIntoPrint finds each operation of a history that writes other text to stdout.
func (e *explorer) lookIntoPrint(history []*call) {
	if last := len(history) - 1; last < 0 || history[last].op.examined[prints.id()] && !e.main.client.IsClosed() {
		return
	}
	e.timed(func() {
		if e.noisyStdout == nil {
			idle := e.newTrial(prints)
			e.noisyStdout = new(idle.shows())
			idle.close()
		}
		for found := !*e.noisyStdout; found; {
			found = e.findPrinter(history) && e.main != nil && e.main.client.IsClosed() // a buffer that is flushed at the end may hold the prints of several
		}
	})
}

func (e *explorer) findPrinter(history []*call) bool {
	t := e.newTrial(prints)
	defer t.close()
	calls := t.isolate(history)
	if calls == nil || len(calls) > maxSteps {
		if t.proof != nil {
			e.noisyStdout = new(true)
			e.remark("something writes to stdout after many requests, and no single one does")
		}
		return false
	}
	t.shrinkLast(calls, costlyShrinks)
	p := t.proof
	p.sent[len(p.sent)-1].op.examined[prints.id()] = true
	e.pool.Server.Note(p.latest, traffic.Pollutes)
	e.report(prints, p.link)
	return true
}

// leave ends the main link, and looks into what shows only then.
func (e *explorer) leave() {
	l := e.main
	if l == nil || l.client.IsClosed() || !e.goesOn() || e.inventory.Hints.FewInputs != "" {
		e.drop()
		return
	}
	before, watch := l.prints, conns.LateDeath/20 // a process that is asked to end mostly finishes its timers first
	if e.pool.Started != nil {
		watch = conns.LateDeath / 4
	}
	ending := l.end(watch)
	if l.prints > before {
		e.lookIntoPrint(l.sent)
	}
	if e.main = nil; ending != "" {
		e.lookIntoEnd(l, ending)
	}
	l.discard()
	if e.pool.Started != nil && e.ctx.Err() == nil && !e.pool.Started.Listens(e.ctx) {
		e.Stopped = e.pool.Started.Restart(e.ctx)
	}
}
