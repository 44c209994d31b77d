package clientsteps

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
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

func samplingSteps() []definition {
	return []definition{
		gives(hasModel, acts("the host has a model that says {string}", set1(asText, (*World).setModel))),
		needs(hasModel, acts("the model can use tools", set(func(w *World) { w.clientOptions.Sampling.Tools = true }))),
		gives(hasApprover, acts("the host approves each request", set(func(w *World) { w.onRequest(func(*samplingRequest) error { return nil }) }))),
		gives(hasApprover, acts("the host refuses each request, because {string}", set1(asText, func(w *World, reason string) {
			w.onRequest(func(*samplingRequest) error { return errors.New(reason) })
		}))),
		gives(hasApprover, acts("the host edits each request to have {json}", set1(asRequestChanges, func(w *World, changes jsontext.Value) {
			w.onRequest(func(r *samplingRequest) error { return protocol.Unmarshal(changes, &r.CreateMessageParams) })
		}))),
		acts("the host approves each response", set(func(w *World) { w.onResponse(func(*samplingResponse) error { return nil }) })),
		acts("the host refuses each response, because {string}", set1(asText, func(w *World, reason string) {
			w.onResponse(func(*samplingResponse) error { return errors.New(reason) })
		})),
		acts("the host edits each response to say {string}", set1(asText, func(w *World, text string) {
			w.onResponse(func(r *samplingResponse) error {
				r.Content = protocol.SamplingContent{protocol.TextContent(text)}
				return nil
			})
		})),
		acts("the host calls this server {string}, and knows {string} from it", set2(asText, asText, func(w *World, name, known string) {
			w.hostedAs = name
			w.know(name, known)
		})),
		acts("the host calls a second server {string}, and knows {string} from it", do2(asText, asText, (*World).hostSecondServer)),

		wasGiven(requestApprover),
		wasGiven(model),
		wasGiven(responseApprover),
		needs(hasApprover, wasGivenNothing(requestApprover)),
		needs(hasModel, wasGivenNothing(model)),
	}
}

// asRequestChanges keeps the JSON as text, so that what it does not name stays as it is.
func asRequestChanges(w *scenario.Written, i int) (jsontext.Value, error) {
	if _, err := as[protocol.CreateMessageParams](w, i); err != nil {
		return nil, err
	}
	return asJSON(w, i)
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
