package steps

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) listStabilitySteps(v *scenario.Vocabulary) {
	v.Add(scenario.Shared, "the client asks for the second page again", func() error {
		return w.send(probe.Request{Method: w.listing.method, Params: tree.Object{"cursor": w.listing.pages[0].Result().Get("nextCursor")}})
	})
	v.Add(scenario.Shared, "it holds the same entries", w.pageIsTheSame)
	v.Add(scenario.Shared, "every page has the cacheScope of the first", w.scopeIsTheSame)
	v.Add(scenario.Isolated, "two clients in turn read each list again", func() error {
		_, err := w.rereadings()
		return err
	})
	v.Add(scenario.Isolated, "they see the same entries", w.listsAreTheSame)
	v.Add(scenario.Isolated, "they see the tools in the same order", w.orderIsTheSame)
}

func (l *listing) mayChange(capabilities tree.Object) bool {
	return capabilities.Declares(l.capability + ".listChanged")
}

// onRereading is the probe for a page that is asked for a second time.
const onRereading = "again"

func (w *World) pageIsTheSame() error {
	l := w.listing
	idsOn := func(page probe.Reply) (ids []string) {
		for _, object := range page.Result().Objects(l.member) {
			ids = append(ids, object.Text(l.key))
		}
		slices.Sort(ids) // another rule judges the order
		return ids
	}
	if !w.succeeded() {
		return scenario.Found(outcomeOf(w.reply).In(l.method).On(onRereading), "the second page again", w.reply.String())
	}
	if before, now := idsOn(l.pages[1]), idsOn(w.reply); !slices.Equal(before, now) {
		// The list itself may have changed meanwhile, which its first page would most likely show.
		if first, err := w.ask(l.request); err != nil || !slices.Equal(idsOn(first), idsOn(l.pages[0])) {
			return cmp.Or(err, scenario.Skip("the list changes while it is read"))
		}
		return scenario.Found(flaw.Unstable.In(l.method).On(onRereading), fmt.Sprintf("%q", before), fmt.Sprintf("%q", now))
	}
	w.judge(flaw.Place{Subject: l.method, Probe: onRereading})
	return nil
}

func (w *World) scopeIsTheSame() error {
	first := w.listing.pages[0].Result().Text("cacheScope")
	for i, page := range w.listing.pages {
		if scope := page.Result().Text("cacheScope"); scope != first && scope != "" && first != "" {
			w.evidence = []traffic.Evidence{w.listing.pages[0].Exchange, page.Exchange}
			return scenario.Found(flaw.Unstable.At("$.result.cacheScope").In(w.listing.method), fmt.Sprintf("%q on every page", first), fmt.Sprintf("%q on page %d", scope, i+1))
		}
	}
	if w.listing.isWhole() {
		w.judgeSubject(w.listing.method)
	}
	return nil
}

// rereading is one list as the shared client first read it, as another client then did, and as the first did again.
type rereading struct {
	first, other, again *listing
	// restless is set if even readings at the same moment all differ.
	restless bool
}

// maxRereadPages keeps a long list from being read three times.
const maxRereadPages = 20

func (w *World) rereadings() ([]rereading, error) {
	return once(w.Exam, "rereadings", func() (all []rereading, _ error) {
		other := w.NewWorld(w.ctx)
		defer other.Finish()
		if err := other.connectAlone(); err != nil {
			return nil, err
		}
		var failure error
		for _, method := range w.declaredLists() {
			failure = cmp.Or(failure, w.listFailure(method))
			first, err := w.entriesOf(method)
			if err != nil || len(first.pages) > maxRereadPages || !first.isWhole() || first.isHeavy() {
				continue
			}
			r := rereading{first: first}
			if r.other, err = other.listAfresh(method); err != nil {
				return nil, err
			}
			if r.again, err = w.listAfresh(method); err != nil {
				return nil, err
			}
			if err := w.ruleOutTime(&r, other); err != nil {
				return nil, err
			}
			if r.other.isWhole() && r.again.isWhole() {
				all = append(all, r)
			}
		}
		if all == nil {
			return nil, cmp.Or(failure, scenario.Skip("the server has no list of up to %d small pages", maxRereadPages))
		}
		return all, nil
	})
}

// ruleOutTime looks closer at readings that differ, since a list may change over time.
func (w *World) ruleOutTime(r *rereading, other *World) (err error) {
	if sameEntries(r.first, r.other) {
		return nil
	}
	if !sameEntries(r.first, r.again) {
		r.restless, err = w.differsEveryTime(r.first.method)
		return err
	}
	if w.Server.Transport != features.Stdio {
		return nil
	}
	// The other process is the younger one, and may still be loading.
	const pause = 100 * time.Millisecond
	for deadline := time.Now().Add(w.Server.Timeout); err == nil && !sameEntries(r.first, r.other) && time.Now().Before(deadline); {
		select {
		case <-time.After(pause):
			r.other, err = other.listAfresh(r.first.method)
		case <-w.ctx.Done():
			err = w.ctx.Err()
		}
	}
	return err
}

func (w *World) differsEveryTime(method string) (bool, error) {
	var readings [8]*listing
	var group errgroup.Group
	for i := range readings {
		group.Go(func() (err error) {
			readings[i], err = w.listAfresh(method)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return false, err
	}
	for i, reading := range readings {
		if slices.ContainsFunc(readings[:i], func(earlier *listing) bool { return sameEntries(earlier, reading) }) {
			return false, nil
		}
	}
	return true, nil
}

func (l *listing) isWhole() bool { return l.last().Result() != nil && l.endless == "" && !l.cut }

func (l *listing) ids() []string {
	ids := make([]string, len(l.entries))
	for i, e := range l.entries {
		ids[i] = e.id
	}
	return ids
}

func sameEntries(a, b *listing) bool {
	return slices.Equal(slices.Sorted(slices.Values(a.ids())), slices.Sorted(slices.Values(b.ids())))
}

func (w *World) listsAreTheSame() error {
	all, err := w.rereadings()
	var t tally
	for _, r := range all {
		// A list may change over time. It does not change and change back, or change unannounced with every request.
		changedBack := sameEntries(r.first, r.again)
		changesWhenRead := r.restless && !r.first.mayChange(w.capabilities())
		if t.seeSubject(r.first.method); !sameEntries(r.first, r.other) && (changedBack || changesWhenRead) {
			t.add(r.other.last().Exchange, flaw.Unstable.In(r.first.method), fmt.Sprintf("%q", r.first.ids()), fmt.Sprintf("%q", r.other.ids()))
		}
	}
	return cmp.Or(err, w.conclude(t, ""))
}

func (w *World) orderIsTheSame() error {
	all, err := w.rereadings()
	var t tally
	for _, r := range all {
		for _, later := range []*listing{r.other, r.again} {
			if r.first.method != protocol.MethodListTools || !sameEntries(r.first, later) {
				continue
			}
			if t.see(); !slices.Equal(r.first.ids(), later.ids()) {
				t.add(later.last().Exchange, flaw.Unstable, "the order of the first reading", "another order")
			}
		}
	}
	return cmp.Or(err, w.listFailure(protocol.MethodListTools), w.conclude(t, "the tools could not be read twice"))
}
