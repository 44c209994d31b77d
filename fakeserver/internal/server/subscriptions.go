package server

import (
	"context"
	"slices"
	"sync"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

// audience is whoever may have to hear of a change.
type audience struct {
	sessions      sync.Map // of *session
	subscriptions sync.Map // of *subscription
}

// subscription is an open subscriptions/listen.
type subscription struct {
	call   Call
	filter subscriptionFilter
	end    context.CancelFunc
	closed chan struct{}

	mu   sync.Mutex // keeps notifications between the acknowledgement and the result
	over bool
}

type subscriptionFilter struct {
	Tools     bool     `json:"toolsListChanged,omitzero"`
	Prompts   bool     `json:"promptsListChanged,omitzero"`
	Resources bool     `json:"resourcesListChanged,omitzero"`
	URIs      []string `json:"resourceSubscriptions,omitzero"`
	TaskIDs   []string `json:"taskIds,omitzero"`
}

func (f subscriptionFilter) admits(method, uri string) bool {
	return method == protocol.NotifyToolsChanged && f.Tools || method == protocol.NotifyPromptsChanged && f.Prompts ||
		method == protocol.NotifyResourcesChanged && f.Resources ||
		method == protocol.NotifyResourceUpdated && slices.Contains(f.URIs, uri)
}

// honoured is the part of f that the server's capabilities promise.
func (s *Server) honoured(f subscriptionFilter) subscriptionFilter {
	has := s.capabilities
	f.Tools = f.Tools && has.Tools != nil && has.Tools.ListChanged
	f.Prompts = f.Prompts && has.Prompts != nil && has.Prompts.ListChanged
	f.Resources = f.Resources && has.Resources != nil && has.Resources.ListChanged
	if has.Resources == nil || !has.Resources.Subscribe {
		f.URIs = nil
	}
	f.TaskIDs = s.knownTasks(f.TaskIDs)
	return f
}

func (a *audience) join(client *Session) {
	a.sessions.Store(client, true)
	context.AfterFunc(client.Life, func() { a.sessions.Delete(client) })
}

// EndSubscriptions returns a channel for each one, which is closed once its result is sent.
func (s *Server) EndSubscriptions() (closed []<-chan struct{}) {
	for key := range s.audience.subscriptions.Range {
		sub := key.(*subscription)
		sub.end()
		closed = append(closed, sub.closed)
	}
	return closed
}

// announce tells of a changed list, or of the updated resource at uri.
func (s *Server) announce(method, uri string) {
	params := func() object {
		if uri == "" {
			return object{}
		}
		return object{"uri": uri}
	}
	for key := range s.audience.sessions.Range {
		client := key.(*Session)
		filter := subscriptionFilter{Tools: true, Prompts: true, Resources: true}
		if _, subscribed := client.subscribed.Load(uri); subscribed {
			filter.URIs = []string{uri}
		}
		if s.honoured(filter).admits(method, uri) {
			s.Push(client, Notification(method, wire.Encode(params())))
		}
	}
	for key := range s.audience.subscriptions.Range {
		sub := key.(*subscription)
		sub.mu.Lock()
		if !sub.over && sub.filter.admits(method, uri) {
			sub.notify(method, params())
		}
		sub.mu.Unlock()
	}
}

func (sub *subscription) tagged(value object) object {
	value["_meta"] = object{protocol.MetaSubscriptionID: sub.call.ID}
	return value
}

func (sub *subscription) notify(method string, params object) {
	sub.call.Send(Notification(method, wire.Encode(sub.tagged(params))))
}

func (s *Server) listen(c Call) (any, error) {
	var params struct {
		Filter *subscriptionFilter `json:"notifications"`
	}
	if err := c.Bind(&params); err != nil {
		return nil, err
	}
	if params.Filter == nil {
		return nil, InvalidParams("%s needs notifications", c.Method)
	}
	if len(params.Filter.TaskIDs) > 0 && s.offersTaskExtension(c) && !c.Declares(protocol.ExtensionTasks) {
		return nil, needsTaskExtension()
	}
	open, end := context.WithCancel(c.Life)
	defer end()
	sub := &subscription{call: c, filter: s.honoured(*params.Filter), end: end, closed: make(chan struct{})}
	defer close(sub.closed)
	sub.mu.Lock()
	s.audience.subscriptions.Store(sub, true)
	defer s.audience.subscriptions.Delete(sub)
	sub.notify(protocol.NotifyAcknowledged, object{"notifications": sub.filter})
	sub.mu.Unlock()
	for _, id := range sub.filter.TaskIDs {
		s.ExtensionTask(id).begin() // a client that listens need not poll
	}

	select {
	case <-open.Done():
	case <-c.Session.Input.Done():
	}
	sub.mu.Lock()
	defer sub.mu.Unlock()
	sub.over = true
	if c.Transport == ViaStdio { // where there is no stream to close
		sub.notify(protocol.NotifyCancelled, object{"requestId": c.ID})
	}
	c.Succeed(sub.tagged(object{}))
	return AlreadySent{}, nil
}

// subscribe serves resources/subscribe, and resources/unsubscribe too.
func (s *Server) subscribe(c Call) (any, error) {
	uri, err := c.uri()
	if err != nil {
		return nil, err
	}
	if c.Method == protocol.MethodUnsubscribe {
		c.Session.subscribed.Delete(uri)
		return struct{}{}, nil
	}
	if _, found := s.Content.Load().read(uri); !found {
		return nil, c.ResourceNotFound(uri)
	}
	c.Session.subscribed.Store(uri, true)
	return struct{}{}, nil
}
