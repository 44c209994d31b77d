package steps

import (
	"fmt"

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
}

func (w *World) halfHandshake() error {
	if err := w.use(w.dial(w.ctx, w.Revision)); err != nil {
		return err
	}
	if err := w.send(w.client.Opening()); err != nil {
		return Disturbed{err}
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
		request.Exotic = true
		reply := client.Do(w.ctx, request)
		if reply.Err != nil || reply.Response == nil {
			return reply, furtherConnectionFailed(reply)
		}
		return reply, nil
	})
	w.keep(reply)
	return err
}

func (w *World) negotiated() protocol.Revision {
	return protocol.Revision(w.reply.Result().Text("protocolVersion"))
}

func (w *World) counterOffer(version string) error {
	if err := w.initializeFor(version); err != nil {
		return err
	}
	if w.offered = w.negotiated(); w.offered == "" || w.offered == protocol.Revision(version) {
		return scenario.Skip("the server makes no counter-offer to an unknown version")
	}
	return nil
}

func (w *World) versionExists() error {
	if err := w.unusable(); err != nil {
		return err
	}
	// SDKs still list this forerunner of 2024-11-05.
	const forerunner = "2024-10-07"
	version := w.negotiated()
	if version == "" {
		return scenario.Blocked{By: "initialize-shape", Reason: "the result has no protocolVersion"}
	}
	if version == forerunner || version.Known() && !version.Modern() {
		return nil
	}
	return scenario.Expected("a revision from 2024-11-05 to "+string(protocol.LatestLegacy), fmt.Sprintf("protocolVersion %q", version))
}

func (w *World) versionIsNot(version string) error {
	if w.negotiated() == protocol.Revision(version) {
		return scenario.Expected("a version that the server supports", fmt.Sprintf("protocolVersion %q", version))
	}
	return nil
}

func (w *World) versionIsAskedFor() error {
	if w.succeeded() && w.negotiated() != w.offered {
		return scenario.Expected(fmt.Sprintf("protocolVersion %q", w.offered), fmt.Sprintf("protocolVersion %q", w.negotiated()))
	}
	return w.expect(w.succeeded(), fmt.Sprintf("a result with protocolVersion %q", w.offered))
}

func (w *World) offerIsLatest() error {
	if w.offered < w.Revision && w.Opening.Result().Text("protocolVersion") == string(w.Revision) {
		return scenario.Expected(string(w.Revision)+" or newer, which the server supports", fmt.Sprintf("protocolVersion %q", w.offered))
	}
	return nil
}
