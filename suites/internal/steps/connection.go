package steps

import (
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/tree"
)

func (w *World) connectionSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Isolated, "a client with a connection of its own", w.connectAlone)
	v.Add(scenario.Isolated, "a second client connects", w.connectSecond)
	v.Add(scenario.Shared, "the server declares {string}", w.declares)
}

func (w *World) connectAlone() error { return w.use(w.connect(w.ctx, tree.Object{})) }

func (w *World) connectSecond() (err error) {
	if w.second, err = w.connect(w.ctx, tree.Object{}); err == nil {
		w.own = append(w.own, w.second)
	}
	return err
}

func (w *World) declares(capability string) error {
	if err := w.unusable(); err != nil {
		return err
	}
	if !w.capabilities().Declares(capability) {
		return scenario.Skip("the server does not declare %q", capability)
	}
	return nil
}
