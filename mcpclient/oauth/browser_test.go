package oauth_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/mcpclient/oauth"
)

var _ = Describe("BrowserLogin", func() {
	const page = "https://auth.test/authorize?state=s"
	var login *oauth.BrowserLogin
	var open func(string)
	BeforeEach(func() {
		var err error
		login, err = oauth.NewBrowserLogin(0, func(page string) error {
			open(page)
			return nil
		})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(login.Close)
	})
	visit := func(query string) int {
		response, err := http.Get(login.RedirectURL() + query)
		Expect(err).NotTo(HaveOccurred())
		defer response.Body.Close()
		return response.StatusCode
	}

	It("takes the one visit that carries its state", func(ctx SpecContext) {
		Expect(login.RedirectURL()).To(MatchRegexp(`^http://127\.0\.0\.1:\d+/callback$`))
		open = func(opened string) {
			Expect(opened).To(Equal(page))
			Expect([]int{visit("?state=old&code=1"), visit("?state=s&code=2"), visit("?state=s&code=3")}).To(Equal([]int{400, 200, 400}))
		}
		Expect(login.Authorize(ctx, page)).To(Equal(url.Values{"state": {"s"}, "code": {"2"}}))
	})

	It("hands over a URL that is safe to print, and reports a failure to open it", func(ctx SpecContext) {
		failing, err := oauth.NewBrowserLogin(0, errors.New)
		Expect(err).NotTo(HaveOccurred())
		defer failing.Close()
		Expect(failing.Authorize(ctx, page+"&x=\u009b 1")).Error().To(MatchError(HaveSuffix(page + "&x=%C2%9B+1")))
	})

	It("ends with its context", func(ctx SpecContext) {
		cancelled, cancel := context.WithCancel(ctx)
		defer cancel()
		open = func(string) { cancel() }
		Expect(login.Authorize(cancelled, page)).Error().To(MatchError(context.Canceled))
		Expect(visit("?state=s")).To(Equal(400))
	})

	It("ends on Close", func(ctx SpecContext) {
		open = func(string) { Expect(login.Close()).To(Succeed()) }
		Expect(login.Authorize(ctx, page)).Error().To(MatchError(net.ErrClosed))
	})
})
