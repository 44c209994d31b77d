package mcpclient

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Host holds several clients by name. The names tell handlers which server is asking, and are
// what "allServers" means in a sampling request. The zero value is ready, and safe for concurrent use.
type Host struct {
	mu      sync.Mutex
	clients map[string]*Client
}

// membership is a client's place in a host. It is zero for a client in none.
type membership struct {
	host *Host
	name string
}

func (c *Client) membership() membership {
	if member := c.member.Load(); member != nil {
		return *member
	}
	return membership{}
}

// scope returns the servers whose context include stands for.
func (m membership) scope(include protocol.IncludeContext) []string {
	switch {
	case include == protocol.IncludeAllServers && m.host != nil:
		return m.host.Names()
	case include == protocol.IncludeAllServers, include == protocol.IncludeThisServer:
		return []string{m.name}
	}
	return nil
}

// Add takes client in under a name that is neither empty nor taken. A client joins one host, once.
func (h *Host) Add(name string, client *Client) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if name == "" || h.clients[name] != nil {
		return fmt.Errorf("the name %q is empty or taken", name)
	}
	if !client.member.CompareAndSwap(nil, &membership{h, name}) {
		return fmt.Errorf("the client has joined a host already, as %q", client.membership().name)
	}
	if h.clients == nil {
		h.clients = map[string]*Client{}
	}
	h.clients[name] = client
	return nil
}

// Client returns the client called name, or nil.
func (h *Host) Client(name string) *Client {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.clients[name]
}

// Names returns the clients' names, sorted.
func (h *Host) Names() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Sorted(maps.Keys(h.clients))
}

// Remove closes the client called name, if there is one, and frees the name.
func (h *Host) Remove(name string) error {
	h.mu.Lock()
	client := h.clients[name]
	delete(h.clients, name)
	h.mu.Unlock()
	if client == nil {
		return nil
	}
	return client.Close()
}

// Close removes every client. They close side by side, so that slow ones do not add up.
func (h *Host) Close() error {
	names := h.Names()
	failures := make([]error, len(names))
	var closing sync.WaitGroup
	for i, name := range names {
		closing.Go(func() { failures[i] = h.Remove(name) })
	}
	closing.Wait()
	return errors.Join(failures...)
}
