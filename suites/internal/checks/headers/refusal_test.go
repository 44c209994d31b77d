package headers_test

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

// wrongCode turns each refusal of a mismatch into the error -32600.
type wrongCode struct{}

func (wrongCode) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusBadRequest {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	changed := *response
	changed.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte("-32020"), []byte("-32600"))))
	return &changed, err
}

var _ = It("blames one rule for a server that refuses every mismatch in one wrong way", func(ctx context.Context) {
	server := fakeserver.Start(fakeserver.Options{})
	DeferCleanup(server.Close)
	want := map[string]reports.Verdict{"header-method-checked": reports.Fail, "header-name-checked": reports.Skip, "header-param-checked": reports.Skip}
	report, err := suites.Run(ctx, suites.Target{URL: server.URL, RoundTripper: wrongCode{}}, suites.Options{
		Revisions: []protocol.Revision{protocol.Rev20260728}, Rules: slices.Collect(maps.Keys(want)),
	})
	Expect(err).NotTo(HaveOccurred())
	got := map[string]reports.Verdict{}
	for _, result := range report.Targets[0].Results {
		got[result.Rule] = result.Verdict
	}
	Expect(got).To(Equal(want))
})
