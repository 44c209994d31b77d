package steps

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) changeSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Changing, "the config names a tool as {string}", func(key string) error {
		_, err := w.toolFor(Role(key[len("roles."):]))
		return err
	})
	v.Add(scenario.Changing, "a client that listens for changes has read each list", w.watchLists)
	v.Add(scenario.Changing, `a client has subscribed to the resource that the config names as "roles.changedResource"`, w.watchResource)
	v.Add(scenario.Changing, "the client calls the tool of {string}", func(key string) error { return w.callRole(Role(key[len("roles."):])) })
	v.Add(scenario.Changing, "each list that has changed is announced, if the server declares listChanged for it", w.changedListsAreAnnounced)
	v.Add(scenario.Changing, `the client gets "notifications/resources/updated" for that resource`, w.updateIsAnnounced)
}

// watch makes a client of the scenario's own, on which notifications can arrive.
func (w *World) watch(filter tree.Object) error {
	if err := w.use(w.connect(w.ctx, everyCapability())); err != nil {
		return err
	}
	switch {
	case w.Revision.Modern():
		if _, _, first := w.listen(w.client, filter, protocol.ID{}); first == nil || first.Method != protocol.NotifyAcknowledged {
			return scenario.BlockedError{By: "listen-acknowledged", Reason: "the subscription was not acknowledged"}
		}
	case w.Server.Transport == features.HTTP:
		stream := w.client.Send(w.ctx, probe.Request{Verb: http.MethodGet}).WaitAtMost(w.ctx, w.Server.Timeout)
		return given(stream.Status == http.StatusOK && stream.IsEventStream(), "the server offers no stream for notifications")
	}
	return nil
}

func (w *World) watchLists() error {
	if !w.announcesChanges() {
		return scenario.Skip("the server declares no listChanged")
	}
	if err := w.watch(w.everyChange()); err != nil {
		return err
	}
	for _, method := range w.declaredLists() {
		l, err := w.listAfresh(method)
		if err != nil {
			return err
		}
		w.watched = append(w.watched, l)
	}
	return nil
}

func (w *World) watchResource() error {
	uri := w.Hints.ChangedResource
	if uri == "" {
		return scenario.Skip("no URI is given in the config as roles.changedResource")
	}
	if err := w.watch(tree.Object{"resourceSubscriptions": []any{uri}}); err != nil || w.Revision.Modern() {
		return err
	}
	if err := w.send(probe.Request{Method: protocol.MethodSubscribe, Params: tree.Object{"uri": uri}}); err != nil || w.succeeded() {
		return err
	}
	return scenario.BlockedError{By: "resource-subscribe-offered", Reason: "the subscription got " + w.reply.String()}
}

func (w *World) callRole(role Role) error {
	t, err := w.toolFor(role)
	if err != nil {
		return err
	}
	if err := w.sendWork(w.callRequest(t, t.least)); err != nil || completes(w.reply) {
		return err
	}
	return fmt.Errorf("the tool of roles.%s got %s; check its arguments in the config, under arguments.tools", role, w.reply)
}

// announcementLimit is how long a notification may take, since servers gather changes before they send one.
func (w *World) announcementLimit() time.Duration { return w.Server.Timeout / 2 }

// awaitNotification reports whether one that fits comes after the latest request was sent.
func (w *World) awaitNotification(method string, fits func(params tree.Object) bool) bool {
	call := w.reply.Exchange
	return w.client.Await(w.ctx, w.announcementLimit(), func() bool {
		return slices.ContainsFunc(w.Server.Log.Output(call.Session), func(frame *traffic.Frame) bool {
			return frame.Seq > call.Seq && slices.ContainsFunc(frame.Messages, func(m *traffic.Message) bool { return m.Method == method && fits(m.Params()) })
		})
	})
}

func (w *World) changedListsAreAnnounced() error {
	var t tally
	for _, before := range w.watched {
		after, err := w.listAfresh(before.method)
		if err != nil {
			return err
		}
		if !before.mayChange(w.capabilities()) || !before.isWhole() || !after.isWhole() || sameEntries(before, after) {
			continue
		}
		method := "notifications/" + before.capability + "/list_changed"
		if t.seeSubject(before.method); !w.awaitNotification(method, func(tree.Object) bool { return true }) {
			t.add(w.reply.Exchange, flaw.Missing.In(before.method), method, fmt.Sprintf("none within %s", w.announcementLimit()))
		}
	}
	return w.conclude(t, "the tool of roles.changesList changed no list for which the server declares listChanged")
}

func (w *World) updateIsAnnounced() error {
	uri := w.Hints.ChangedResource
	w.judgeSubject(named("resource", uri))
	if w.awaitNotification(protocol.NotifyResourceUpdated, func(params tree.Object) bool { return covers([]any{uri}, params.Text("uri")) }) {
		return nil
	}
	missing := scenario.Found(flaw.Missing.In(named("resource", uri)), protocol.NotifyResourceUpdated, fmt.Sprintf("none within %s", w.announcementLimit()))
	return cmp.Or(w.ctx.Err(), missing)
}
