// Package mock replays an HTTP recording to a client, through httpmock.
package mock

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/jarcoal/httpmock"

	"github.com/mcpconform/mcp-conform/internal/replay"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Mock is one replay, on a mock transport of its own.
type Mock struct {
	recording *replay.Recording
	transport *httpmock.MockTransport

	mu     sync.Mutex
	misses []error
}

// New returns a Mock that answers what entries hold, and fails every other request.
func New(entries []transcript.Entry) *Mock {
	m := &Mock{recording: replay.New(entries), transport: httpmock.NewMockTransport()}
	for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
		m.transport.RegisterResponder(method, m.URL(), m.respond)
	}
	m.transport.RegisterNoResponder(func(request *http.Request) (*http.Response, error) {
		return nil, m.miss(fmt.Errorf("the recording does not hold %s %s", request.Method, request.URL))
	})
	return m
}

// URL returns the recorded endpoint.
func (m *Mock) URL() string { return m.recording.URL }

// Client returns a client whose requests go to the recording.
func (m *Mock) Client() *http.Client { return &http.Client{Transport: m.transport} }

// Misses returns an error for each request that the recording did not hold.
func (m *Mock) Misses() []error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.misses)
}

func (m *Mock) miss(err error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.misses = append(m.misses, err)
	return err
}

func (m *Mock) respond(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body) // it is in memory
	}
	reply, err := m.recording.Answer(request.Method, body)
	if err != nil {
		return nil, m.miss(err)
	}
	for _, name := range []string{protocol.HeaderSessionID, protocol.HeaderProtocolVersion, protocol.HeaderMethod, protocol.HeaderName} {
		if live, recorded := request.Header.Get(name), reply.RequestHeader.Get(name); live != recorded {
			return nil, m.miss(fmt.Errorf("%s %s has %s %q, and the recording %q", request.Method, body, name, live, recorded))
		}
	}
	response := httpmock.NewBytesResponse(reply.Status, bytes.Join(reply.Body, nil))
	response.Header = reply.Header.Clone()
	response.Header.Del("Content-Length") // an id may have changed it
	return response, nil
}
