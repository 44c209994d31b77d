package clientsteps

import (
	"context"
	"errors"

	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

// The parties to sampling.
const (
	requestApprover  = "the request approver"
	model            = "the model"
	responseApprover = "the response approver"
)

type (
	samplingRequest  = mcpclient.SamplingRequest
	samplingResponse = protocol.CreateMessageResult
)

func (w *World) samplingSteps() phrases {
	sampling := &w.clientOptions.Sampling
	return phrases{
		"the host has a model that says {string}": w.setModel,
		"the model can use tools":                 func() { sampling.Tools = true },
		"the host approves each request":          func() { w.onRequest(func(*samplingRequest) error { return nil }) },
		"the host refuses each request, because {string}": func(reason string) {
			w.onRequest(func(*samplingRequest) error { return errors.New(reason) })
		},
		"the host edits each request to have {json}": func(changes string) {
			w.onRequest(func(r *samplingRequest) error { return protocol.Unmarshal([]byte(changes), &r.CreateMessageParams) })
		},
		"the host approves each response": func() { w.onResponse(func(*samplingResponse) error { return nil }) },
		"the host refuses each response, because {string}": func(reason string) {
			w.onResponse(func(*samplingResponse) error { return errors.New(reason) })
		},
		"the host edits each response to say {string}": func(text string) {
			w.onResponse(func(r *samplingResponse) error {
				r.Content = protocol.SamplingContent{protocol.TextContent(text)}
				return nil
			})
		},
		"the host calls this server {string}, and knows {string} from it": func(name, known string) {
			w.hostedAs = name
			w.know(name, known)
		},
		"the host calls a second server {string}, and knows {string} from it": w.hostSecondServer,

		"the request approver was given {json}":  w.wasGiven(requestApprover),
		"the model was given {json}":             w.wasGiven(model),
		"the response approver was given {json}": w.wasGiven(responseApprover),
		"the request approver was given nothing": w.wasGivenNothing(requestApprover),
		"the model was given nothing":            w.wasGivenNothing(model),
	}
}

func (w *World) setModel(says string) {
	w.clientOptions.Sampling.CreateMessage = func(_ context.Context, request *samplingRequest) (*samplingResponse, error) {
		w.showRequest(model, request)
		return &samplingResponse{Model: "scripted", Content: protocol.SamplingContent{protocol.TextContent(says)}}, nil
	}
}

func (w *World) onRequest(decide func(*samplingRequest) error) {
	w.clientOptions.Sampling.ApproveRequest = func(_ context.Context, request *samplingRequest) error {
		w.showRequest(requestApprover, request)
		return decide(request)
	}
}

func (w *World) onResponse(decide func(*samplingResponse) error) {
	w.clientOptions.Sampling.ApproveResponse = func(_ context.Context, _ *samplingRequest, response *samplingResponse) error {
		w.show(responseApprover, response)
		return decide(response)
	}
}

// showRequest shows the params, the asking server's name, and the context as "server: text".
func (w *World) showRequest(party string, request *samplingRequest) {
	included := []string{}
	for _, from := range request.Context {
		for _, block := range from.Content {
			included = append(included, from.Server+": "+block.Text)
		}
	}
	w.show(party, struct {
		protocol.CreateMessageParams
		Server  string   `json:"server"`
		Context []string `json:"context"`
	}{request.CreateMessageParams, request.Server, included})
}

func (w *World) know(server, known string) {
	w.knowledge[server] = known
	w.clientOptions.Sampling.Context = func(_ context.Context, server string) ([]protocol.Content, error) {
		return []protocol.Content{protocol.TextContent(w.knowledge[server])}, nil
	}
}

func (w *World) hostSecondServer(name, known string) error {
	client, err := mcpclient.ConnectURL(w.ctx, w.secondServer().URL, mcpclient.Options{Timeout: w.patience})
	if err != nil {
		return err
	}
	w.know(name, known)
	return w.host.Add(name, client)
}
