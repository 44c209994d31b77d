package steps

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) handshakeSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Shared, "the client opens the conversation with {string}", func(string) { w.keep(w.Opening) })
	v.Add(scenario.Isolated, `a new client that has sent "initialize"`, w.halfHandshake)
	v.Add(scenario.Isolated, `a new client sends "initialize" for version {string}`, w.initializeFor)
	v.Add(scenario.Isolated, `a new client sends "initialize" for that version`, func() error { return w.initializeFor(string(w.offered)) })
	v.Add(scenario.Isolated, `the server answers "initialize" for version {string} with another version`, w.counterOffer)
	v.Add(scenario.Shared, "the negotiated version is a published revision with a handshake", w.versionExists)
	v.Add(scenario.Shared, "the negotiated version is not {string}", w.versionIsNot)
	v.Add(scenario.Shared, "the negotiated version is the one asked for", w.versionIsAskedFor)
	v.Add(scenario.Shared, "that version is no older than the revision under test", w.offerIsLatest)
	v.Add(scenario.Isolated, "the server also speaks {string}", func(version string) error {
		err := w.initializeFor(version)
		w.evidence = nil
		return cmp.Or(err, given(w.negotiated() == protocol.Revision(version), "the server does not speak "+version))
	})
	v.Add(scenario.Isolated, `a new client sends "initialize" with every capability, and members that no revision defines`, func() error {
		start, err := w.slowStart()
		w.keep(start.initialize)
		return err
	})
	v.Add(scenario.Shared, "the server answers a ping after the handshake", func() error {
		reply, err := w.ask(probe.Request{Method: protocol.MethodPing})
		if err != nil {
			return err
		}
		return given(reply.Result() != nil, "the server answers no ping at all")
	})
	v.Add(scenario.Isolated, `a new client has declared every capability, and pings before it sends "notifications/initialized"`, w.pingEarly)
	v.Add(scenario.Isolated, `the server has sent it no request but "ping"`, w.noEarlyRequests)
	v.Add(scenario.Isolated, `a new client that has sent "server/discover" in revision 2026-07-28`, w.probeEra)
	v.Add(scenario.Isolated, `that client goes on with "initialize"`, w.initializeAfterProbe)
	v.Add(scenario.Shared, "the stream has named an endpoint that accepts the POST", w.endpointWorks)
}

func (w *World) halfHandshake() error {
	if err := w.use(w.dial(w.ctx, w.Revision)); err != nil {
		return err
	}
	if err := w.send(w.client.Opening()); err != nil {
		return DisturbedError{err}
	}
	if !w.succeeded() {
		return furtherConnectionFailed(w.reply)
	}
	return nil
}

func (w *World) initializeFor(version string) error {
	revision := protocol.Revision(version)
	if opening := w.Opening.Exchange; opening != nil && opening.Calls[0].Params().Text("protocolVersion") == version {
		w.keep(w.Opening)
		return nil
	}
	reply, err := once(w.Exam, "initialize "+version, func() (probe.Reply, error) {
		client, err := w.dial(w.ctx, revision)
		if err != nil {
			return probe.Reply{}, err
		}
		defer client.Close()
		request := client.Initialize()
		request.Negative = true
		reply := client.Do(w.ctx, request)
		if reply.Err != nil || reply.Response == nil {
			return reply, furtherConnectionFailed(reply)
		}
		return reply, w.blameForRefusal(reply)
	})
	w.keep(reply)
	return err
}

// blameForRefusal returns an error if an unusual initialize was refused and an ordinary one is too,
// as by a server that takes one client only.
func (w *World) blameForRefusal(reply probe.Reply) error {
	if reply.Result() != nil || w.Server.Transport == features.Stdio {
		return nil
	}
	client, err := w.connect(w.ctx, tree.Object{})
	if err == nil {
		client.Close()
	}
	return err
}

func (w *World) negotiated() protocol.Revision {
	return protocol.Revision(w.reply.Result().Text("protocolVersion"))
}

func (w *World) namesVersion() bool {
	_, named := w.reply.Result().LookupText("protocolVersion")
	return named
}

func (w *World) counterOffer(version string) error {
	if err := w.initializeFor(version); err != nil {
		return err
	}
	if w.offered = w.negotiated(); !w.namesVersion() || w.offered == protocol.Revision(version) {
		return scenario.Skip("the server makes no counter-offer to an unknown version")
	}
	return nil
}

var wrongVersion = flaw.WrongValue.At("$.result.protocolVersion")

func (w *World) versionExists() error {
	if err := w.unusable(); err != nil {
		return err
	}
	// SDKs still list this forerunner of 2024-11-05.
	const forerunner = "2024-10-07"
	version := w.negotiated()
	if !w.namesVersion() {
		return scenario.BlockedError{By: "initialize-shape", Reason: "the result has no protocolVersion"}
	}
	if version == forerunner || version.Known() && !version.Modern() {
		return nil
	}
	return scenario.Found(wrongVersion, "a revision from 2024-11-05 to "+string(protocol.LatestLegacy), fmt.Sprintf("protocolVersion %q", version))
}

func (w *World) versionIsNot(version string) error {
	if w.namesVersion() && w.negotiated() == protocol.Revision(version) {
		return scenario.Found(wrongVersion, "a version that the server supports", fmt.Sprintf("protocolVersion %q", version))
	}
	return nil
}

func (w *World) versionIsAskedFor() error {
	if w.succeeded() && (!w.namesVersion() || w.negotiated() != w.offered) {
		return scenario.Found(wrongVersion, fmt.Sprintf("protocolVersion %q", w.offered), fmt.Sprintf("protocolVersion %q", w.negotiated()))
	}
	return w.expect(w.succeeded(), fmt.Sprintf("a result with protocolVersion %q", w.offered))
}

func (w *World) offerIsLatest() error {
	if w.offered < w.Revision && w.Opening.Result().Text("protocolVersion") == string(w.Revision) {
		return scenario.Found(wrongVersion, string(w.Revision)+" or newer, which the server supports", fmt.Sprintf("protocolVersion %q", w.offered))
	}
	return nil
}

func (w *World) probeEra() error {
	if err := w.use(w.dial(w.ctx, protocol.LatestModern)); err != nil {
		return err
	}
	w.client.Taint()
	w.pending = w.client.Send(w.ctx, w.client.Opening())
	return nil
}

func (w *World) initializeAfterProbe() error {
	w.client.Switch(w.Revision)
	reply := w.client.Do(w.ctx, w.client.Initialize())
	if reply.Result() != nil {
		// A server that handles requests side by side may get this far before the first one ends it.
		if later := w.client.Do(w.ctx, probe.Request{Method: protocol.MethodPing}); isSilence(later) {
			reply = later
		}
	}
	discovery := w.discoveryBeside(reply)
	if discovery.Result() != nil || discovery.ErrorCode() == protocol.CodeUnsupportedVersion {
		return scenario.Skip(`the server knows "server/discover"`)
	}
	w.cite(discovery)
	w.keep(reply)
	if isSilence(reply) && !w.retried("era probe") {
		// A server that cannot run twice at a time ends here as well.
		return furtherConnectionFailed(reply)
	}
	return nil
}

// discoveryBeside returns the answer to the era probe, which the answer to initialize may overtake.
// An older server need not answer the probe, so the wait is long only where a finding depends on it.
func (w *World) discoveryBeside(initialize probe.Reply) probe.Reply {
	switch {
	case isSilence(initialize):
		return w.pending.Peek()
	case initialize.Result() == nil:
		return w.pending.WaitAtMost(w.ctx, w.Server.Timeout)
	}
	return w.pending.WaitAtMost(w.ctx, time.Second)
}

func (w *World) endpointWorks() error {
	if failure, ok := errors.AsType[*probe.NoEndpointError](w.reply.Err); ok {
		w.cite(failure.Reply)
		return scenario.Found(flaw.Missing.Of("endpoint"), "an endpoint event with a URI", failure.Error())
	}
	if status := w.reply.Status; status == http.StatusNotFound || status == http.StatusMethodNotAllowed {
		return scenario.Found(flaw.WrongStatus, "an endpoint that accepts a POST", fmt.Sprintf("HTTP %d from %s", status, w.reply.Exchange.Request.URL))
	}
	return nil
}
